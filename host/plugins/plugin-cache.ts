import { statSync } from "node:fs";
import { join } from "node:path";
import { readCacheFile, writeCacheFile } from "../base/cache-file.ts";
import { hashSha256 } from "../base/hash.ts";
import type { Boundary } from "../base/paths.ts";
import { getSeverity, ignoreErrors } from "../base/problems.ts";
import { getBoundary, type Locations, resolveUserPath } from "../config/locations.ts";
import { getStatSignature } from "../consent/fingerprint.ts";
import type { DirectoryContent } from "./capability.ts";
import { locateFiles, matchFiles } from "./files.ts";
import { corpusDirectory, marketplaceFile } from "./formats/layout.ts";
import type { PluginLocation } from "./location.ts";
import { type PackedContent, packContent, unpackContent } from "./packed-content.ts";

interface CacheEntry {
  fingerprint: string;
  /** The files and directories that `value` was read from. */
  paths: string[];
  value: PackedContent<DirectoryContent> | PluginLocation[];
}

type CacheEntries = Record<string, CacheEntry>;

/** The coarsest timestamp resolution of a file system. A newer file could change again and keep its fingerprint. */
const timestampResolutionMs = 2000;

const getMarketplaceKey = (root: PluginLocation, selection: unknown): string =>
  hashSha256(JSON.stringify([root, selection]));

/** Caches one project's loaded plugins, so that a start reads and validates only those that changed. */
export class PluginCache {
  readonly #locations: Locations;
  readonly #file: string;
  readonly #current: CacheEntries = {};
  readonly #maxChangeTimeMs = Date.now() - timestampResolutionMs;
  #previous: CacheEntries | undefined;

  constructor(locations: Locations) {
    this.#locations = locations;
    this.#file = resolveUserPath(locations, "cache", "plugins", `${hashSha256(locations.projectRoot)}.json`);
  }

  /**
   * Returns the content at `location`, and calls `load` only if that has changed. Content with errors is not stored: its
   * `inputs` may be incomplete, so a repair might not change the fingerprint. A pinned plugin cannot be repaired, but
   * reading it may have failed only this time.
   */
  async getOrLoad<Content extends DirectoryContent | undefined>(
    key: string,
    location: PluginLocation,
    load: () => Promise<Content>,
  ): Promise<Content> {
    const context = `${location.origin}\n${this.#getBoundary(location)}\n${location.marketplaceItemJson}`;
    const cached = this.#get(key, context);
    if (cached) return unpackContent(cached as PackedContent<NonNullable<Content>>);
    const content = await load();
    const isComplete = content?.problems.every((problem) =>
      location.pinnedId ? problem.code !== "unreadable-file" : getSeverity(problem) === "warning",
    );
    const paths = content && isComplete && ignoreErrors(() => this.#listInputPaths(content, location));
    if (paths) this.#set(key, context, paths, { content });
    return content;
  }

  /** Returns the plugin locations of the marketplace in `root`. `selection` has all else that determines them. */
  getMarketplaceItems(root: PluginLocation, selection: unknown): PluginLocation[] | undefined {
    return this.#get(getMarketplaceKey(root, selection), "") as PluginLocation[] | undefined;
  }

  setMarketplaceItems(root: PluginLocation, selection: unknown, items: PluginLocation[]): void {
    const ownPaths = root.pinnedId
      ? []
      : [".", marketplaceFile, corpusDirectory].map((name) => join(root.directory, name));
    // An entry of the store never changes, but it can be deleted.
    const itemPaths = items.map(({ boundary, directory }) => boundary ?? directory);
    this.#set(getMarketplaceKey(root, selection), "", [...new Set([...ownPaths, ...itemPaths])], items);
  }

  save(): void {
    if (Object.entries(this.#current).every(([key, entry]) => entry === this.#previous?.[key])) return;
    // An entry that was read has been unpacked in place, so it is packed again.
    for (const entry of Object.values(this.#current)) {
      if ("content" in entry.value) entry.value = packContent(entry.value.content);
    }
    writeCacheFile(this.#file, JSON.stringify(this.#current));
  }

  #get(key: string, context: string): unknown {
    this.#previous ??= readCacheFile<CacheEntries>(this.#file) ?? {};
    const entry = this.#previous?.[key];
    if (!entry?.fingerprint || entry.fingerprint !== this.#computeFingerprint(entry.paths, context)) return undefined;
    this.#current[key] = entry;
    return entry.value;
  }

  #set(key: string, context: string, paths: string[], value: CacheEntry["value"]): void {
    const fingerprint = this.#computeFingerprint(paths, context);
    if (fingerprint) this.#current[key] = { fingerprint, paths, value };
  }

  #getBoundary({ boundary, origin }: PluginLocation): Boundary {
    return boundary ?? getBoundary(this.#locations, origin);
  }

  /**
   * Lists the files of `inputs` and the directories that its globs search. Adding a file changes its directory's stat
   * signature, so a later start checks these paths without reading any directory.
   */
  #listInputPaths({ directory, inputs }: DirectoryContent, location: PluginLocation): string[] {
    const paths = new Set<string>();
    // The files of a pinned plugin never change: another revision has another directory.
    for (const pattern of location.pinnedId ? [] : inputs) {
      const { path, glob } = locateFiles(directory, pattern);
      paths.add(path);
      const files = glob ? matchFiles(path, glob, this.#getBoundary(location), (searched) => paths.add(searched)) : [];
      for (const file of files) paths.add(join(path, file));
    }
    return [...paths];
  }

  /** Hashes `context`, the stat signatures of `paths` and this chunk's URL, which contains the hash of its code. */
  #computeFingerprint(paths: string[], context: string): string | undefined {
    return ignoreErrors(() => {
      const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
      if (stats.some((stat) => stat && stat.ctimeMs > this.#maxChangeTimeMs)) return undefined;
      return hashSha256(import.meta.url + context + JSON.stringify(stats.map(getStatSignature)));
    });
  }
}
