import { hash } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import validVersion from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
import { isRecord, readJson } from "../../base/json.ts";
import { confinePath } from "../../base/paths.ts";
import { extractArchive } from "./archive.ts";
import type { Pin } from "./lock-file.ts";
import { type DownloadContext, runNetworkProgram } from "./run-program.ts";
import type { NpmSource } from "./specifier.ts";

const npmOptions = [
  "--ignore-scripts",
  // npm builds a Git or directory dependency with its `prepare` script.
  "--allow-git=none",
  "--install-links=false",
  "--no-audit",
  "--no-fund",
  "--no-update-notifier",
  // With the defaults, npm retries for 70 s before it reports that it is offline.
  "--fetch-retry-mintimeout=250",
  "--fetch-retry-maxtimeout=1000",
];

/** Returns why `source` must not be passed to npm, which would read some texts as an option, a path or a repository. */
export function findNpmSourceError({ name, version = "latest", registry }: NpmSource): string | undefined {
  const isFileName = (text: string): boolean => /\.(tgz|tar|tar\.gz)$/i.test(text);
  if (!/^(@\w[\w.~-]*\/)?\w[\w.~-]*$/.test(name) || isFileName(name))
    return `"${name}" is not an npm package name. Write it as npm:@scope/name@range.`;
  if (!(validRange(version) || /^[a-z][\w.-]*$/i.test(version)) || isFileName(version))
    return `"${version}" is not a version, a range or a tag. Correct it.`;
  if (registry !== undefined && !/^https?:\/\//i.test(registry))
    return `The registry "${registry}" is not an HTTP URL.`;
  return undefined;
}

/** The `package.json` makes npm read no project's `.npmrc`, which could send the user's tokens to another server. */
function runNpm(args: string[], packageJson: object, context: DownloadContext): Promise<string> {
  writeFileSync(join(context.workDirectory, "package.json"), JSON.stringify(packageJson));
  return runNetworkProgram("npm", [...npmOptions, ...args], context);
}

function readPackageJson(directory: string, boundary: string): Record<string, unknown> {
  const file = join(directory, "package.json");
  const value = existsSync(file) && readJson(confinePath(file, boundary)).value;
  return isRecord(value) ? value : {};
}

/** Extracts the version that `pin` names, or else the newest one in the source's range, to `directory`. */
export async function downloadNpmPackage(
  { name, version = "latest", registry }: NpmSource,
  pin: Pin | undefined,
  directory: string,
  context: DownloadContext,
): Promise<Pin> {
  const options = [...(pin ? [] : ["--prefer-online"]), ...(registry ? [`--registry=${registry}`] : [])];
  await runNpm(["pack", "--pack-destination=.", ...options, "--", `${name}@${pin?.version ?? version}`], {}, context);
  const { workDirectory } = context;
  const archive = join(workDirectory, readdirSync(workDirectory).find((file) => file.endsWith(".tgz")) ?? "");
  const integrity = `sha512-${hash("sha512", readFileSync(archive), "base64")}`;
  if (pin && pin.integrity !== integrity) {
    throw new Error(
      `The integrity of ${name}@${pin.version} is ${integrity}, but the lock file pins ${pin.integrity}. Ask its publisher why it changed. To accept it, run \`update\`.`,
    );
  }
  await extractArchive(archive, directory);
  const packageVersion = pin?.version ?? validVersion(String(readPackageJson(directory, directory).version));
  if (!packageVersion) throw new Error(`The package.json of ${name} has no valid "version". Tell its publisher.`);
  return { version: packageVersion, integrity };
}

/** Installs the dependencies of the package in `directory`, at the versions of its own lock file if it has one. */
export async function installDependencies(
  directory: string,
  boundary: string,
  context: DownloadContext,
): Promise<void> {
  const { dependencies, optionalDependencies, overrides } = readPackageJson(directory, boundary);
  if (Object.keys({ ...(dependencies as object), ...(optionalDependencies as object) }).length === 0) return;
  const lockFile = ["npm-shrinkwrap.json", "package-lock.json"].map((name) => join(directory, name)).find(existsSync);
  if (lockFile) copyFileSync(confinePath(lockFile, boundary), join(context.workDirectory, "package-lock.json"));
  // Without `--legacy-peer-deps`, a peer dependency on Pi installs a second Pi.
  await runNpm(
    ["install", "--omit=dev", "--legacy-peer-deps"],
    { dependencies, optionalDependencies, overrides },
    context,
  );
  const [installed, target] = [join(context.workDirectory, "node_modules"), join(directory, "node_modules")];
  if (!existsSync(installed)) return;
  rmSync(target, { recursive: true, force: true });
  renameSync(installed, target);
}
