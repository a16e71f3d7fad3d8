import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { confinePath, expandHome, nearestWith } from "../../base/paths.ts";
import { ignoreErrors, type Problem, ProblemError, toProblem } from "../../base/problems.ts";
import { suggestCorrection } from "../../base/suggest.ts";
import { getBoundary, type Locations } from "../../config/locations.ts";
import type { ListedPlugin } from "../../config/plugin-list.ts";
import { resolveManifestPath } from "../files.ts";
import { marketplaceFile } from "../formats/layout.ts";
import type { Marketplace, MarketplacePlugin } from "../formats/marketplace.ts";
import type { PluginLocation } from "../location.ts";
import type { PluginCache } from "../plugin-cache.ts";
import type { LockEntry, Pin } from "./lock-file.ts";
import { formatSource, getSourceIdentity, parseSource, type RemoteSource } from "./specifier.ts";
import { getRevision, getStoreDirectory, getStoredSourceDirectory } from "./store.ts";

export interface LocatedPlugins {
  locations: PluginLocation[];
  problems: Problem[];
}

/** Returns the pin of a marketplace's plugin, unless its source has changed since it was pinned. */
export function findItemPin(entry: LockEntry | undefined, name: string, source: RemoteSource): Pin | undefined {
  const pin = entry?.plugins?.[name];
  const hasOtherCommit = source.type === "git" && source.commit !== undefined && source.commit !== pin?.commit;
  return pin?.source === formatSource(source) && !hasOtherCommit && getRevision(source, pin) ? pin : undefined;
}

/** Finds the directories of one item of `plugins`. Downloads nothing. */
export class SourceLocator {
  readonly #listed: ListedPlugin;
  readonly #locations: Locations;
  readonly #getEntry: () => LockEntry | undefined;
  readonly #cache: PluginCache | undefined;
  readonly #itemsByName = new Map<MarketplacePlugin[], Map<string, MarketplacePlugin[]>>();

  /** `getEntry` returns the item's entry in the lock file, which a plain directory does not need. */
  constructor(listed: ListedPlugin, locations: Locations, getEntry: () => LockEntry | undefined, cache?: PluginCache) {
    this.#listed = listed;
    this.#locations = locations;
    this.#getEntry = getEntry;
    this.#cache = cache;
  }

  /** Never throws. Each problem that stops a plugin is located at the item, which makes its guards fail closed. */
  async locatePlugins(knownRoot?: PluginLocation): Promise<LocatedPlugins> {
    const problems: Problem[] = [];
    const collect = (locate: () => PluginLocation): PluginLocation[] => {
      try {
        return [locate()];
      } catch (error) {
        problems.push(this.#toItemProblem(error));
        return [];
      }
    };
    const [root] = collect(() => knownRoot ?? this.locateRoot());
    if (!root) return { locations: [], problems };
    const { selection, text } = this.#listed;
    // An unreadable lock file is reported below, if an item needs it.
    const cacheKey = existsSync(join(root.directory, marketplaceFile)) && [selection, ignoreErrors(this.#getEntry)];
    const cached = cacheKey && this.#cache?.getMarketplaceItems(root, cacheKey);
    if (cached) return { locations: cached, problems };
    const marketplace = await this.readMarketplace(root);
    if (!marketplace && !selection) return { locations: [root], problems };
    if (!marketplace) {
      const cause = `"${text}" is not a marketplace, so no plugins can be selected from it.`;
      return { locations: [], problems: [this.#createProblem("invalid-value", cause, "List the source alone.")] };
    }
    const names = selection ?? listContainedPlugins(marketplace);
    const base = { ...root, marketplaceName: marketplace.name };
    const locations = names.flatMap((name) => collect(() => this.#locateItem(base, this.findItem(marketplace, name))));
    // An invalid item matters only if it may be one of those that should load.
    if (!selection || problems.length > 0)
      problems.push(...marketplace.problems.map((problem) => this.#toItemProblem(new ProblemError(problem))));
    if (problems.length === 0) this.#cache?.setMarketplaceItems(root, cacheKey, locations);
    return { locations, problems };
  }

  locateRoot(): PluginLocation {
    const { text, base, origin } = this.#listed;
    const source = parseSource(text);
    if (source) return this.#locateStored(source, this.#getEntry(), `"${text}"`);
    const packagePath = join("node_modules", text);
    const installRoot = /^[@\w]/.test(text) ? nearestWith(packagePath, base) : undefined;
    const path = installRoot ? join(installRoot, packagePath) : resolveManifestPath(base, expandHome(text.trim()));
    const directory = confinePath(path, getBoundary(this.#locations, origin));
    const stats = statSync(directory, { throwIfNoEntry: false });
    if (stats?.isDirectory() || (stats && /^\.?mcp\.json$/i.test(basename(directory))))
      return { directory, origin, listedAs: text };
    const cause = `The "plugins" item "${text}" is neither a directory nor an installed package.`;
    const fix = "Correct the path, or install the package. A source to download begins with git:, https:// or npm:.";
    throw new ProblemError(this.#createProblem("missing-plugin", cause, fix));
  }

  async readMarketplace({ directory, origin, boundary }: PluginLocation): Promise<Marketplace | undefined> {
    if (!existsSync(join(directory, marketplaceFile))) return undefined;
    const { readMarketplace } = await import("../formats/marketplace.ts");
    return readMarketplace(directory, boundary ?? getBoundary(this.#locations, origin));
  }

  findItem({ plugins }: Marketplace, name: string): MarketplacePlugin {
    const itemsByName = this.#itemsByName.getOrInsertComputed(plugins, () =>
      Map.groupBy(plugins, (plugin) => plugin.name.toLowerCase()),
    );
    const item = itemsByName.get(name.trim().toLowerCase())?.[0];
    if (item) return item;
    const names = plugins.map((plugin) => plugin.name);
    const cause = `The marketplace "${this.#listed.text}" has no plugin "${name}".`;
    const fix = suggestCorrection(name, names, `It has: ${names.join(", ") || "none"}.`);
    throw new ProblemError(this.#createProblem("missing-plugin", cause, fix));
  }

  #locateItem(root: PluginLocation, { source, ...item }: MarketplacePlugin): PluginLocation {
    const { name } = item;
    const itemFields = { marketplaceItemName: name, marketplaceItemJson: JSON.stringify(item) };
    if (source.type === "unsupported") throw new ProblemError({ ...source.problem, code: "missing-plugin" });
    const subject = `"${name}" of "${this.#listed.text}"`;
    if (source.type !== "relative") {
      const stored = this.#locateStored(source, findItemPin(this.#getEntry(), name, source), subject);
      const directory = resolveManifestPath(stored.directory, (source.type === "git" && source.path) || ".");
      return this.#checkItemDirectory({
        ...stored,
        directory,
        pinnedId: `${stored.pinnedId} ${name}`,
        ...itemFields,
        marketplaceName: root.marketplaceName,
      });
    }
    const pinnedId = root.pinnedId && `${root.pinnedId} ${name}`;
    return this.#checkItemDirectory({ ...root, directory: source.directory, pinnedId, ...itemFields });
  }

  #checkItemDirectory(location: PluginLocation): PluginLocation {
    const { directory, boundary, pinnedId } = location;
    if (existsSync(directory))
      return pinnedId ? { ...location, directory: confinePath(directory, boundary) } : location;
    const cause = `The directory of "${location.marketplaceItemName}" in "${this.#listed.text}" does not exist.`;
    throw new ProblemError(this.#createProblem("missing-plugin", cause, "Tell the marketplace's publisher."));
  }

  #locateStored(source: RemoteSource, pin: Pin | undefined, subject: string): PluginLocation {
    const { origin, text } = this.#listed;
    const revision = getRevision(source, pin);
    if (!revision) {
      const fix = `To download and pin it, run \`update "${text}"\`.`;
      throw new ProblemError(this.#createProblem("missing-plugin", `${subject} is not pinned in ai.lock.json.`, fix));
    }
    const directory = getStoredSourceDirectory(getStoreDirectory(this.#locations), source, revision);
    if (existsSync(directory))
      return { directory, origin, boundary: directory, listedAs: text, pinnedId: getSourceIdentity(source) };
    const cause = `${subject} is not installed.`;
    throw new ProblemError(this.#createProblem("source-not-installed", cause, "To download it, run `install`."));
  }

  #createProblem(code: Problem["code"], cause: string, fix: string): Problem {
    return { ...this.#listed.at(), code, cause, fix };
  }

  #toItemProblem(error: unknown): Problem {
    const location = this.#listed.at();
    const problem = toProblem(error, location.file);
    if (problem.file === location.file) return { ...problem, ...location };
    const origin = problem.file.endsWith(".json") ? `${problem.file}${problem.line ? `:${problem.line}` : ""}: ` : "";
    return { ...problem, ...location, cause: `"${this.#listed.text}": ${origin}${problem.cause}` };
  }
}

const listContainedPlugins = ({ plugins }: Marketplace): string[] =>
  plugins.flatMap(({ name, source }) => (source.type === "relative" ? name : []));
