import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isRecord } from "../../base/json.ts";
import { expandHome, isInside, realPath } from "../../base/paths.ts";
import { ignoreErrors } from "../../base/problems.ts";
import { readText } from "../../base/text.ts";
import type { Locations } from "../../config/locations.ts";
import type { Origin } from "../../config/origin.ts";
import { readPiSettings } from "../../pi/settings.ts";
import type { PluginLocation } from "../location.ts";
import { getSourceIdentity, parseSource } from "./specifier.ts";

/** Pi 0.73 installs a user's npm packages globally. `npm root -g` would name the directory, but planning starts nothing. */
function listGlobalPackageDirectories(): string[] {
  const isWindows = process.platform === "win32";
  const { npm_config_prefix, NPM_CONFIG_PREFIX, APPDATA } = process.env;
  const userPrefix = ignoreErrors(() => /^\s*prefix\s*=\s*(.*\S)/m.exec(readText(expandHome("~/.npmrc")))?.[1]);
  const defaultPrefix = isWindows ? APPDATA && join(APPDATA, "npm") : dirname(dirname(process.execPath));
  return [npm_config_prefix, NPM_CONFIG_PREFIX, userPrefix, defaultPrefix].flatMap((prefix) =>
    prefix ? join(expandHome(prefix), isWindows ? "" : "lib", "node_modules") : [],
  );
}

/** Returns the directory of the package `text`, which the settings in `piDirectory` list. */
function findPackageDirectory(text: string, piDirectory: string, origin: Origin): string | undefined {
  const source = parseSource(text);
  if (!source) return resolve(piDirectory, expandHome(text.trim()));
  const identity = getSourceIdentity(source);
  if (source.type === "git") return join(piDirectory, "git", identity);
  const directory = join(piDirectory, "npm", "node_modules", identity);
  if (origin === "project" || existsSync(directory)) return directory;
  return listGlobalPackageDirectories()
    .map((parent) => join(parent, identity))
    .find(existsSync);
}

/** Tests the text, so that a manifest with a syntax error is reported and another program's `manifest.json` is not. */
function hasManifest(directory: string): boolean {
  const file = join(directory, "manifest.json");
  return existsSync(file) && /"capabilities"\s*:\s*\[/.test(ignoreErrors(() => readText(file)) ?? "");
}

function readPackageList(piDirectory: string): string[] {
  const settings = readPiSettings(piDirectory);
  const packages: unknown[] = Array.isArray(settings.packages) ? settings.packages : [];
  return packages.map((item) => (isRecord(item) ? item.source : item)).filter((text) => typeof text === "string");
}

/** Returns the packages of `pi install` that have a manifest. As in Pi, the project's copy replaces the user's. */
export function findPiPackages({ agentDir, cwd, repositoryRoot }: Locations): PluginLocation[] {
  const byIdentity = new Map<string, PluginLocation>();
  for (const [piDirectory, origin] of [
    [agentDir, "personal"],
    [join(cwd, ".pi"), "project"],
  ] as const) {
    for (const text of readPackageList(piDirectory)) {
      const path = findPackageDirectory(text, piDirectory, origin);
      if (!path || !hasManifest(path)) continue;
      const [source, directory] = [parseSource(text), realPath(path)];
      const boundary = origin === "project" && !isInside(repositoryRoot, directory) ? directory : undefined;
      byIdentity.set(source ? getSourceIdentity(source) : directory, { directory, origin, boundary });
    }
  }
  return [...byIdentity.values()];
}
