import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf } from "@cratis/pi";
import { readStateFile } from "../../protocol/embedded.ts";
import { type ClaxHome, pinnedVersion } from "../home.ts";
import type { DiscoveryOptions, ServerOption } from "../options.ts";
import { readConfiguredBinary } from "./config.ts";
import { compareVersions, isIntactRelease, listInstalledVersions } from "./release.ts";
import { readVersionLine, runBinary } from "./run-binary.ts";

export interface BinarySource {
  path: string;
  /** The setting that supplied `path`. Undefined for a release in the Clax home, which may not be installed yet. */
  setting?: string;
}

const serveTimeoutMs = 75_000;

/** Returns the Clax binary to run, if one is configured or expected. `PATH` is never searched. */
export function findBinarySource(home: ClaxHome, server: ServerOption): BinarySource | undefined {
  const environmentPath = process.env.CLAX_BIN;
  // Resolved as a relative path, a bare name would execute a file of the project.
  if (environmentPath && environmentPath === basename(environmentPath)) {
    throw new Error(
      `CLAX_BIN is "${environmentPath}", and PATH is not searched. Give the absolute path of clax, or unset it.`,
    );
  }
  if (environmentPath) return { path: resolve(environmentPath), setting: "CLAX_BIN" };
  const configuredPath = readConfiguredBinary(home.config);
  if (configuredPath) return { path: configuredPath, setting: `"bin" in ${home.config}` };
  const [newestVersion] = listInstalledVersions(home);
  if (newestVersion && compareVersions(newestVersion, pinnedVersion) > 0)
    return { path: join(home.releases, newestVersion, "clax") };
  // If the daemon's database exists, the embedded server would appear to have lost the user's pages.
  const isDaemonExpected = server === "clax" || newestVersion !== undefined || existsSync(home.database);
  return isDaemonExpected ? { path: home.pinned } : undefined;
}

/** Returns the binary's version line. Throws if the binary is not usable. */
export async function checkBinary({ path, setting }: BinarySource, signal?: AbortSignal): Promise<string> {
  const version = basename(dirname(path));
  if (!setting && !(await isIntactRelease(path, version, signal))) {
    const advice = version === pinnedVersion ? "It is downloaded when Clax is next started" : "Install it again";
    throw new Error(`${path} is missing or damaged. ${advice}.`);
  }
  return readVersionLine(path, signal).catch((error: unknown) => {
    throw new Error(`${setting} names ${path}, which is not a usable Clax: ${messageOf(error)}. Correct or remove it.`);
  });
}

/** An older Clax may serve a newer database under its older rules, so it must not be started on one. */
async function assertNotOlder(home: ClaxHome, path: string, version: string): Promise<void> {
  if (!existsSync(home.database)) return;
  const records = await Promise.all([home.daemon, home.lastDaemon].map(readStateFile<{ version?: unknown }>));
  const newerVersion = records
    .map((record) => record?.version)
    .find((other) => typeof other === "string" && compareVersions(other, version) > 0);
  if (!newerVersion) return;
  throw new Error(
    `${path} is Clax ${version}, but Clax ${newerVersion} has used ${home.directory}. Set CLAX_BIN to Clax ${newerVersion} or later, or start it with "clax serve".`,
  );
}

export async function startDaemon(source: BinarySource, options: DiscoveryOptions): Promise<void> {
  const { home, signal } = options;
  const isPinned = !source.setting && source.path === home.pinned;
  const version = isPinned ? pinnedVersion : ((await checkBinary(source, signal)).split(" ")[1] ?? "");
  await assertNotOlder(home, source.path, version);
  if (isPinned && !(await isIntactRelease(source.path, version, signal)))
    await (await import("./download.ts")).downloadRelease(options);
  const env = { CLAX_HOME: home.directory, CLAX_CHANNEL: "agent" };
  await runBinary(source.path, ["serve", "--json"], { env, signal, timeoutMs: serveTimeoutMs });
}
