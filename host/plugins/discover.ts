import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { collectProblem, type Problem } from "../base/problems.ts";
import type { Config } from "../config/config.ts";
import { projectPluginsPath, resolveUserPath } from "../config/locations.ts";
import type { Origin } from "../config/origin.ts";
import type { LoadedPlugins, Plugin } from "./capability.ts";
import { resolveDeferredEntries } from "./deferred-entries.ts";
import { loadExternalPlugins } from "./external-plugins.ts";
import type { GetEntryKind } from "./kind.ts";
import type { PluginLocation } from "./location.ts";
import { PluginCache } from "./plugin-cache.ts";
import { findPiPackages } from "./sources/pi-packages.ts";

function listPluginDirectories(parent: string, origin: Origin): PluginLocation[] {
  if (!existsSync(parent)) return [];
  return readdirSync(parent, { withFileTypes: true })
    .filter((entry) => !entry.isFile() && !entry.name.startsWith("."))
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ directory: join(parent, name), origin }));
}

/**
 * Returns all plugins in ascending precedence: packaged, personal, project. The manifest and front matter readers are
 * imported only for an external plugin or file that the cache does not have.
 */
export async function discoverPlugins(
  config: Config,
  packagedPlugins: Plugin[],
  getKind: GetEntryKind,
): Promise<LoadedPlugins> {
  const problems: Problem[] = [];
  const parents: PluginLocation[] = [
    { directory: resolveUserPath(config, "capabilities"), origin: "personal" },
    { directory: join(config.projectRoot, projectPluginsPath), origin: "project" },
  ];
  const locations = parents.flatMap(
    ({ directory, origin }) =>
      collectProblem(problems, directory, () => listPluginDirectories(directory, origin)) ?? [],
  );
  locations.push(...(collectProblem(problems, config.cwd, () => findPiPackages(config)) ?? []));
  const cache = new PluginCache(config);
  const packaged: Plugin[] = [];
  for (const plugin of packagedPlugins) packaged.push(await resolveDeferredEntries(plugin, config, getKind, cache));
  const loaded = await loadExternalPlugins(packaged, locations, config, getKind, cache);
  cache.save();
  return { plugins: loaded.plugins, problems: [...problems, ...loaded.problems] };
}
