import { join, resolve } from "node:path";
import Type, { type Static } from "typebox";
import { isRecord, type JsonFile, type JsonPath, readJson } from "../../base/json.ts";
import { type Boundary, confinePath, isInside, realPath } from "../../base/paths.ts";
import { collectProblem, type Problem, ProblemError } from "../../base/problems.ts";
import { schemaProblems } from "../../base/schema.ts";
import { hasDirectoryEntry, resolveManifestPath } from "../files.ts";

import { findContentDirectory, marketplaceFile } from "./layout.ts";

type MarketplaceSource =
  | { type: "relative"; directory: string }
  /** `path` is the plugin's subdirectory. `commit` takes precedence over `ref`. */
  | { type: "git"; url: string; ref?: string; commit?: string; path?: string }
  | { type: "npm"; name: string; version?: string; registry?: string }
  /** Report `problem` only if the plugin is selected. */
  | { type: "unsupported"; problem: Problem };

/** Plain data, so that it can be stored and compared. */
export interface MarketplaceItem {
  name: string;
  /** The whole item, which may have any key of `plugin.json`. */
  definition: Record<string, unknown>;
  /** The marketplace file. */
  file: string;
}

export interface MarketplacePlugin extends MarketplaceItem {
  source: MarketplaceSource;
}

export interface Marketplace {
  name: string;
  plugins: MarketplacePlugin[];
  problems: Problem[];
}

const text = Type.String({ minLength: 1 });
const revisionKeys = {
  ref: Type.Optional(text),
  sha: Type.Optional(Type.String({ pattern: "^[0-9a-fA-F]{40,64}$" })),
  path: Type.Optional(text),
};
const MarketplaceHead = Type.Object({
  name: Type.Optional(text),
  metadata: Type.Optional(Type.Object({ pluginRoot: Type.Optional(Type.String()) })),
  plugins: Type.Array(Type.Unknown()),
});
const Item = Type.Object({ name: text, source: Type.Union([text, Type.Object({ source: text })]) });
const GitHubSource = Type.Object({ repo: text, ...revisionKeys });
const UrlSource = Type.Object({ url: text, ...revisionKeys });
const NpmSource = Type.Object({ package: text, version: Type.Optional(text), registry: Type.Optional(text) });
const sourceSchemas = new Map<unknown, object>([
  ["github", GitHubSource],
  ["url", UrlSource],
  ["git-subdir", UrlSource],
  ["npm", NpmSource],
]);

function assertValid(schema: object, value: unknown, json: JsonFile, path: JsonPath): void {
  const [problem] = schemaProblems(schema, value, json, path);
  if (problem) throw new ProblemError(problem);
}

function readRemoteSource(source: Record<string, unknown>, json: JsonFile, path: JsonPath): MarketplaceSource {
  const schema = sourceSchemas.get(source.source);
  if (!schema) {
    const cause = `The source type "${source.source}" is not supported.`;
    const fix = 'Put the plugin in a directory, and list that under "plugins".';
    return { type: "unsupported", problem: { ...json.at(path), code: "unsupported-component", cause, fix } };
  }
  assertValid(schema, source, json, path);
  if (source.source === "npm") {
    const { package: name, version, registry } = source as Static<typeof NpmSource>;
    return { type: "npm", name, version, registry };
  }
  const { repo, url, ref, sha, path: subdirectory } = source as Static<typeof GitHubSource> & Static<typeof UrlSource>;
  const repository = source.source === "github" ? repo : url;
  const isShorthand = /^[\w-]+\/[\w.-]+$/.test(repository);
  return {
    type: "git",
    url: isShorthand ? `https://github.com/${repository}` : repository,
    ref,
    commit: sha?.toLowerCase(),
    path: subdirectory,
  };
}

function readItem(item: unknown, json: JsonFile, index: number, root: string, pluginRoot: string): MarketplacePlugin {
  assertValid(Item, item, json, ["plugins", index]);
  const definition = item as Static<typeof Item>;
  const { name, source } = definition;
  const path = ["plugins", index, "source"];
  if (isRecord(source)) return { name, source: readRemoteSource(source, json, path), definition, file: json.file };
  // `metadata.pluginRoot` is the base of bare names only.
  const base = /^\.([\\/]|$)/.test(source) ? root : resolveManifestPath(root, pluginRoot);
  const directory = resolveManifestPath(base, source);
  if (isInside(realPath(root), realPath(directory))) {
    return { name, source: { type: "relative", directory }, definition, file: json.file };
  }
  const cause = `The source "${source}" of "${name}" is outside the marketplace.`;
  const fix = "Move the plugin into the marketplace's directory.";
  throw new ProblemError({ ...json.at(path), code: "outside-plugin", cause, fix });
}

/**
 * Returns the Claude Code marketplace in `directory`, or `undefined` if there is none or a `manifest.json` or a
 * Cratis corpus takes precedence. An invalid item is reported and skipped.
 */
export function readMarketplace(directory: string, boundary?: Boundary): Marketplace | undefined {
  if (!hasDirectoryEntry(directory, marketplaceFile) || hasDirectoryEntry(directory, "manifest.json")) return undefined;
  if (findContentDirectory(directory) !== directory) return undefined;
  const file = join(directory, marketplaceFile);
  const problems: Problem[] = [];
  const marketplace = collectProblem(problems, file, () => {
    const json = readJson(confinePath(file, boundary));
    assertValid(MarketplaceHead, json.value, json, []);
    const { name = "", metadata, plugins } = json.value as Static<typeof MarketplaceHead>;
    const readPlugin = (item: unknown, index: number): MarketplacePlugin | never[] =>
      collectProblem(problems, file, () =>
        readItem(item, json, index, resolve(directory), metadata?.pluginRoot ?? "."),
      ) ?? [];
    return { name, plugins: plugins.flatMap(readPlugin) };
  });
  return { name: "", plugins: [], ...marketplace, problems };
}
