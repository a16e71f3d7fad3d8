import type { Boundary } from "../base/paths.ts";
import type { Origin } from "../config/origin.ts";

export interface PluginLocation {
  directory: string;
  origin: Origin;
  /** The directory that must contain its files, if that is not the one of its origin. */
  boundary?: Boundary;
  /** The text of the `plugins` item that gives it. */
  listedAs?: string;
  /** Set if it is in the immutable store. Unlike `directory`, it is the same for every revision. */
  pinnedId?: string;
  marketplaceItemName?: string;
  /** Its `MarketplaceItem` as JSON. A start only compares it, and reads text from the cache faster than objects. */
  marketplaceItemJson?: string;
  marketplaceName?: string;
  /** Replaces its own name, which another plugin has. */
  qualifiedName?: string;
}
