import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { hashSha256 } from "./hash.ts";
import type { Placeholders } from "./variables.ts";

interface PluginIdentity {
  /** The plugin's name. */
  plugin: string;
  origin: string;
  directory: string;
}

interface DataLocations {
  agentDir: string;
  projectRoot: string;
}

/** Returns a directory that outlives updates of the plugin. Same-named plugins of two projects do not share one. */
export function getPluginDataDirectory(
  { plugin, origin }: PluginIdentity,
  { agentDir, projectRoot }: DataLocations,
): string {
  const scope = origin === "project" ? hashSha256(projectRoot).slice(0, 16) : "user";
  return join(agentDir, "cratis", "data", scope, encodeURIComponent(plugin.toLowerCase()));
}

export function createPluginDataDirectory(plugin: PluginIdentity, locations: DataLocations): string {
  const directory = getPluginDataDirectory(plugin, locations);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return directory;
}

/** Returns `${pluginRoot}`,  `${pluginData}` and `${projectRoot}` for a capability. Expanding `${pluginData}` creates the directory. */
export const createPlaceholders = (capability: PluginIdentity, locations: DataLocations): Placeholders => ({
  pluginRoot: capability.directory,
  projectRoot: locations.projectRoot,
  pluginData: () => createPluginDataDirectory(capability, locations),
});
