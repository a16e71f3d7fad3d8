import { dirname, join } from "node:path";
import type { SourceLocation } from "../base/problems.ts";
import type { AiJsonFile } from "./ai-json.ts";
import { aiJsonPath, type Locations, resolveUserPath } from "./locations.ts";
import type { Origin } from "./origin.ts";

/** One item of `plugins` in an `ai.json`. */
export interface ListedPlugin {
  /** A directory, a package name, or a Git or npm source. */
  text: string;
  /** The names of the plugins to load from a marketplace. */
  selection?: string[];
  origin: Origin;
  /** The directory that a relative path is resolved against. */
  base: string;
  index: number;
  at(): SourceLocation;
}

export const getAiJsonFile = (locations: Locations, origin: Origin): string =>
  origin === "project" ? join(locations.projectRoot, aiJsonPath) : resolveUserPath(locations, "ai.json");

export const getListBase = (locations: Locations, origin: Origin): string =>
  origin === "project" ? locations.projectRoot : dirname(getAiJsonFile(locations, origin));

export function getListedPlugins(file: AiJsonFile | undefined, origin: Origin, locations: Locations): ListedPlugin[] {
  const base = getListBase(locations, origin);
  // Without its invalid part, such as a misspelled "plugins", an item could load a whole marketplace.
  const isInvalid = (index: number): boolean =>
    file?.dropped.some(([key, item]) => key === "plugins" && String(item) === String(index)) ?? false;
  return (
    file?.value.plugins?.flatMap((item, index) => {
      if (isInvalid(index)) return [];
      const { source: text, plugins: selection } = typeof item === "string" ? { source: item } : item;
      return { text, selection, origin, base, index, at: () => file.at(["plugins", index]) };
    }) ?? []
  );
}
