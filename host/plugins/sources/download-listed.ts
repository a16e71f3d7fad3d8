import { ignoreErrors } from "../../base/problems.ts";
import type { Locations } from "../../config/locations.ts";
import type { ListedPlugin } from "../../config/plugin-list.ts";
import { type DownloadOptions, downloadSource } from "./download.ts";
import { findItemPin, SourceLocator } from "./locate.ts";
import type { LockEntry, Pin } from "./lock-file.ts";
import { formatSource, parseSource } from "./specifier.ts";
import { getRevision } from "./store.ts";

export interface PinOptions extends DownloadOptions {
  /** The pins to keep. */
  entry?: LockEntry;
  /** Whether to skip a source that `entry` does not pin, instead of pinning its newest revision. */
  isFrozen?: boolean;
}

/** Downloads one item of `plugins`, and the plugins that it selects from a marketplace. Returns its lock entry. */
export async function downloadListedSource(
  listed: ListedPlugin,
  locations: Locations,
  options: PinOptions,
): Promise<LockEntry> {
  const { plugins: _plugins, ...previousPin } = options.entry ?? {};
  const source = parseSource(listed.text);
  const isPinned = source && getRevision(source, previousPin) !== undefined;
  if (source && !isPinned && options.isFrozen) return {};
  const pin = source ? await downloadSource(source, isPinned ? previousPin : undefined, options) : {};

  // Loading the plugins reports a missing directory or marketplace item.
  const locator = new SourceLocator(listed, locations, () => pin);
  const root = listed.selection && ignoreErrors(() => locator.locateRoot());
  const marketplace = root && (await locator.readMarketplace(root));
  const itemPins = new Map<string, Pin & { source: string }>();
  for (const name of listed.selection?.toSorted() ?? []) {
    const item = marketplace && ignoreErrors(() => locator.findItem(marketplace, name));
    if (item?.source.type !== "git" && item?.source.type !== "npm") continue;
    const previous = findItemPin(options.entry, item.name, item.source);
    if (!previous && options.isFrozen) continue;
    const itemPin = await downloadSource(item.source, previous, options);
    itemPins.set(item.name, { source: formatSource(item.source), ...itemPin });
  }
  return itemPins.size > 0 ? { ...pin, plugins: Object.fromEntries(itemPins) } : pin;
}
