import { basename } from "node:path";
import { isInside, realPath, relativePath } from "../base/paths.ts";
import type { Plugin } from "./capability.ts";
import type { PluginLocation } from "./location.ts";

/** Returns the marketplace's name, or else the last segment of the source or path that says more than `name`. */
function getQualifier(name: string, location: PluginLocation, projectRoot: string): string {
  const { directory, origin, pinnedId, marketplaceName } = location;
  if (marketplaceName) return marketplaceName;
  const root = realPath(projectRoot);
  // A project's ids must not depend on the directory of its checkout.
  const path = pinnedId ?? (isInside(root, directory) ? relativePath(root, directory) : directory);
  const isInformative = (segment: string): boolean =>
    ![name.toLowerCase(), "plugins", ""].includes(segment.toLowerCase().replace(/^\.|\.(git|json)$/g, ""));
  return path.split(/[\\/:]/).findLast(isInformative) ?? origin;
}

/**
 * Returns another name for `plugin`, whose own name the plugin at `holder` has. Returns `undefined` if both are revisions
 * of one plugin, or if `plugin` has a `manifest.json` of its own, whose author chose its ids.
 */
export function qualifyPluginName(
  { name, source }: Plugin,
  location: PluginLocation,
  holder: PluginLocation | undefined,
  projectRoot: string,
): string | undefined {
  if (basename(source) === "manifest.json" && !location.marketplaceItemName) return undefined;
  const qualifier = getQualifier(name, location, projectRoot);
  const isPublished = location.pinnedId || location.marketplaceItemName;
  if (isPublished && holder && qualifier === getQualifier(name, holder, projectRoot)) return undefined;
  return [name, ...(qualifier.toLowerCase().match(/[a-z0-9]+/g) ?? [location.origin])].join("-");
}
