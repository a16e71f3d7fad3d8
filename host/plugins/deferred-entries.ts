import { join } from "node:path";
import { nearestWith } from "../base/paths.ts";
import { toProblem } from "../base/problems.ts";
import { getBoundary, type Locations } from "../config/locations.ts";
import type { DeferredEntry, DirectoryContent, Plugin } from "./capability.ts";
import { matchFiles } from "./files.ts";
import type { GetEntryKind } from "./kind.ts";
import type { PluginLocation } from "./location.ts";
import type { PluginCache } from "./plugin-cache.ts";

/** Returns the directory of the project or the user that `deferred` reads, if it exists. */
function locateEntry({ variable, base }: DeferredEntry, locations: Locations): PluginLocation | undefined {
  const inProject = variable === "project";
  const { cwd, repositoryRoot, agentDir } = locations;
  const root = inProject ? nearestWith(base, cwd, repositoryRoot) : nearestWith(base, agentDir, agentDir);
  return root ? { directory: join(root, base), origin: inProject ? "project" : "personal" } : undefined;
}

/** Returns `plugin` with the capabilities of its deferred entries, from the project and the user's directory. */
export async function resolveDeferredEntries(
  plugin: Plugin,
  locations: Locations,
  getKind: GetEntryKind,
  cache: PluginCache,
): Promise<Plugin> {
  const readEntry = async ({ entry, glob }: DeferredEntry, location: PluginLocation): Promise<DirectoryContent> => {
    const { createMarkdownCapabilities } = await import("./markdown-entries.ts");
    const { directory, origin } = location;
    const boundary = getBoundary(locations, origin);
    const source = { directory, inputs: [glob] };
    try {
      const files = matchFiles(directory, glob, boundary);
      const markdownFiles = { directory, files, fromGlob: true, origin };
      return { ...source, ...createMarkdownCapabilities(plugin, entry, markdownFiles, { getKind, boundary }) };
    } catch (error) {
      return { ...source, capabilities: [], problems: [toProblem(error, directory)] };
    }
  };

  const results: DirectoryContent[] = [plugin];
  for (const [index, deferred] of plugin.deferredEntries.entries()) {
    const location = locateEntry(deferred, locations);
    if (!location) continue;
    const key = `${location.directory}\n${plugin.name}\n${index}`;
    results.push(await cache.getOrLoad(key, location, () => readEntry(deferred, location)));
  }
  return {
    ...plugin,
    capabilities: results.flatMap(({ capabilities }) => capabilities),
    problems: results.flatMap(({ problems }) => problems),
  };
}
