import { confinePath, realPath } from "../base/paths.ts";
import { collectProblem, type Problem } from "../base/problems.ts";
import type { Config } from "../config/config.ts";
import { getBoundary, type Locations } from "../config/locations.ts";
import type { Origin } from "../config/origin.ts";
import type { LoadedPlugins, Plugin } from "./capability.ts";
import type { GetEntryKind } from "./kind.ts";
import type { PluginLocation } from "./location.ts";
import type { PluginCache } from "./plugin-cache.ts";
import { qualifyPluginName } from "./qualified-name.ts";
import { type LocatedPlugins, SourceLocator } from "./sources/locate.ts";
import { type Lock, readLock } from "./sources/lock-file.ts";

function locateListedPlugins(config: Config, cache: PluginCache): Promise<LocatedPlugins[]> {
  const locks = new Map<Origin, Lock>();
  const getLock = (origin: Origin): Lock => locks.getOrInsertComputed(origin, () => readLock(config, origin));
  return Promise.all(
    config.plugins.map((listed) =>
      new SourceLocator(listed, config, () => getLock(listed.origin).get(listed.text), cache).locatePlugins(),
    ),
  );
}

/** Replaces a directory that holds a marketplace with the plugins that it contains itself. */
function expandDiscovered(location: PluginLocation, config: Locations, cache: PluginCache): Promise<LocatedPlugins> {
  const { directory, origin } = location;
  const listed = { text: directory, base: directory, origin, index: -1, at: () => ({ file: directory }) };
  return new SourceLocator(listed, config, () => undefined, cache).locatePlugins(location);
}

/** Resolves symbolic links. Returns each plugin's real directory once, personal ones first. */
function resolveLocations(candidates: PluginLocation[], config: Locations, problems: Problem[]): PluginLocation[] {
  const personalFirst = candidates.toSorted((a, b) => Number(a.origin === "project") - Number(b.origin === "project"));
  const byKey = new Map<string, PluginLocation>();
  for (const location of personalFirst) {
    const boundary = location.boundary ?? getBoundary(config, location.origin);
    // `SourceLocator` has resolved a pinned directory, whose links cannot change.
    const resolved = location.pinnedId
      ? location
      : collectProblem(problems, location.directory, () => ({
          ...location,
          directory: confinePath(location.directory, boundary),
        }));
    if (resolved) byKey.getOrInsert(getLocationKey(resolved), resolved);
  }
  return [...byKey.values()];
}

/** Several items of a marketplace may define different plugins in one directory. */
const getLocationKey = ({ directory, marketplaceItemName }: PluginLocation): string =>
  marketplaceItemName ? `${directory}\n${marketplaceItemName}` : directory;

const addBoundary = (plugin: Plugin, boundary: string): Plugin => ({
  ...plugin,
  capabilities: plugin.capabilities.map((capability) => ({ ...capability, boundary })),
});

const addListing = (plugin: Plugin, { listedAs, pinnedId, marketplaceItemName }: PluginLocation): Plugin => ({
  ...plugin,
  listedAs,
  pinnedId,
  marketplaceItemName,
});

/** Loads the plugins at `candidates`, from `cache` where it has them. Each gets a name that `packaged` and the others lack. */
export async function loadLocatedPlugins(
  candidates: PluginLocation[],
  config: Locations,
  getKind: GetEntryKind,
  { cache, packaged = [] }: { cache?: PluginCache; packaged?: Plugin[] } = {},
): Promise<LoadedPlugins> {
  const problems: Problem[] = [];
  const readPlugin = async (location: PluginLocation): Promise<Plugin | undefined> => {
    const { directory, origin, qualifiedName, boundary = getBoundary(config, origin) } = location;
    const { loadPluginDirectory } = await import("./load-plugin.ts");
    const projectRoot = location.pinnedId ? undefined : realPath(config.projectRoot);
    const context = { getKind, boundary, projectRoot, qualifiedName };
    const item = location.marketplaceItemJson && JSON.parse(location.marketplaceItemJson);
    const plugin = collectProblem(problems, directory, () => loadPluginDirectory(directory, origin, context, item));
    return plugin && location.boundary ? addBoundary(plugin, location.boundary) : plugin;
  };
  const loadPlugin = (location: PluginLocation): Promise<Plugin | undefined> => {
    const key = getLocationKey(location) + (location.qualifiedName ? `\n${location.qualifiedName}` : "");
    return cache ? cache.getOrLoad(key, location, () => readPlugin(location)) : readPlugin(location);
  };

  const plugins: Plugin[] = [];
  const holders = new Map<string, { plugin: Plugin; location?: PluginLocation }>(
    packaged.map((plugin) => [plugin.name, { plugin }]),
  );
  for (const location of resolveLocations(candidates, config, problems)) {
    const declared = await loadPlugin(location);
    if (!declared) continue;
    const namesake = holders.get(declared.name.toLowerCase());
    const qualifiedName = namesake && qualifyPluginName(declared, location, namesake.location, config.projectRoot);
    const plugin = qualifiedName ? await loadPlugin({ ...location, qualifiedName }) : declared;
    if (!plugin) continue;
    const holder = holders.getOrInsert(plugin.name.toLowerCase(), { plugin, location });
    if (holder.plugin === plugin) plugins.push(addListing(plugin, location));
    else {
      const owner = holder.location?.pinnedId
        ? `of the ${holder.location.origin} source ${holder.location.listedAs}`
        : `at ${holder.plugin.source}`;
      const cause = `The plugin ${owner} is already named "${plugin.name}".`;
      const fix = location.pinnedId
        ? `Remove that plugin, or the ${location.origin} source ${location.listedAs}.`
        : 'Change the "name" of this plugin.';
      problems.push({ code: "duplicate-name", file: plugin.source, cause, fix });
    }
  }
  return { plugins, problems };
}

/** Returns `packaged`, followed by the plugins in `discovered` and in `config.plugins`. */
export async function loadExternalPlugins(
  packaged: Plugin[],
  discovered: PluginLocation[],
  config: Config,
  getKind: GetEntryKind,
  cache: PluginCache,
): Promise<LoadedPlugins> {
  const located = [
    ...(await Promise.all(discovered.map((location) => expandDiscovered(location, config, cache)))),
    ...(await locateListedPlugins(config, cache)),
  ];
  const candidates = located.flatMap(({ locations }) => locations);
  const { plugins, problems } = await loadLocatedPlugins(candidates, config, getKind, { cache, packaged });
  return {
    plugins: [...packaged, ...plugins],
    problems: [...located.flatMap((result) => result.problems), ...problems],
  };
}
