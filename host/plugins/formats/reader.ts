import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Entry } from "../../../manifest/types.ts";
import { isRecord, type JsonFile, type JsonPath, readJson } from "../../base/json.ts";
import { type Boundary, confinePath, isInside, realPath, relativePath } from "../../base/paths.ts";
import { collectProblem, type Problem, ProblemError, type SourceLocation } from "../../base/problems.ts";
import { schemaProblems } from "../../base/schema.ts";
import type { MarkdownKind } from "../capability.ts";
import type { Declaration, RawEntry } from "../entries.ts";
import { hasDirectoryEntry, matchFiles, resolveManifestPath } from "../files.ts";

/** The top-level keys that a format derives. */
export type Head = Declaration["head"];

/** A JSON value that can locate its members for a problem. */
export interface JsonNode extends Pick<JsonFile, "file" | "at"> {
  value: unknown;
}

export const getChild = ({ file, value, at }: JsonNode, key: string | number): JsonNode => ({
  file,
  value: (value as Record<string | number, unknown> | null | undefined)?.[key],
  at: (path: JsonPath) => at([key, ...path]),
});

/** Returns the members of an object or an array, and none for any other value. */
export const listChildren = (node: JsonNode): [string, JsonNode][] =>
  Array.isArray(node.value)
    ? node.value.map((_item, index) => [String(index), getChild(node, index)])
    : Object.keys(isRecord(node.value) ? node.value : {}).map((key) => [key, getChild(node, key)]);

/** Returns the items of a value that may be missing, one item or an array. */
export const listItems = (node: JsonNode): JsonNode[] =>
  Array.isArray(node.value) ? listChildren(node).map(([, item]) => item) : node.value === undefined ? [] : [node];

/** Converts another tool's name to one that is valid in a capability id. */
export const toIdentifier = (name: string, invalidCharacters = /[^\w.-]+/g): string =>
  name.replace(invalidCharacters, "-").replace(/^[\W_]+|-+$/g, "") || "plugin";

/** `.cursor/rules` is "cursor-rules": the last segment alone would not distinguish it from `.claude/rules`. */
export function derivePluginName(directory: string): string {
  const last = basename(directory);
  const name = /^(ai|rules|instructions)$/i.test(last) ? `${basename(dirname(directory))}-${last}` : last;
  return toIdentifier(name.toLowerCase(), /[^a-z0-9]+/g);
}

/** Collects a format's entries and problems, and records every path that they depend on. Reads, and never writes. */
export class PluginReader {
  readonly directory: string;
  readonly boundary: Boundary;
  readonly entries: RawEntry[] = [];
  readonly problems: Problem[] = [];
  /** The directory's own stat signature changes when an entry is added to it, so it covers missing top-level paths. */
  readonly inputs: Set<string> = new Set(["."]);

  constructor(directory: string, boundary: Boundary) {
    this.directory = directory;
    this.boundary = boundary;
  }

  has(path: string): boolean {
    const exists = hasDirectoryEntry(this.directory, path);
    const [topLevel = path] = path.split("/");
    if (exists || (topLevel !== path && hasDirectoryEntry(this.directory, topLevel))) this.inputs.add(path);
    return exists;
  }

  isDirectory(path: string): boolean {
    return this.has(path) && statSync(join(this.directory, path)).isDirectory();
  }

  /** Returns the result of `read`. If it throws, reports the problem, so that the other components still load. */
  tryRead<Result>(read: () => Result): Result | undefined {
    return collectProblem(this.problems, this.directory, read);
  }

  /** Returns `undefined` if the file is missing, or is invalid and has been reported. */
  readJson(path: string): JsonNode | undefined {
    if (!this.has(path)) return undefined;
    const file = join(this.directory, path);
    return collectProblem(this.problems, file, () => readJson(confinePath(file, this.boundary)));
  }

  /** Reports each violation of `schema`, and returns whether there was none. */
  validate(schema: object, node: JsonNode): boolean {
    const problems = schemaProblems(schema, node.value, node);
    this.problems.push(...problems);
    return problems.length === 0;
  }

  /** Returns `path` relative to the plugin's directory. Throws if it resolves to outside that directory. */
  confine(path: string, location: SourceLocation = { file: join(this.directory, path) }): string {
    const absolutePath = resolveManifestPath(this.directory, path);
    if (isInside(realPath(this.directory), realPath(absolutePath))) {
      return relativePath(this.directory, absolutePath) || ".";
    }
    const cause = `The path "${path}" resolves to outside the plugin's directory.`;
    throw new ProblemError({ ...location, code: "outside-plugin", cause, fix: "Move it into that directory." });
  }

  /** Returns the files under `path` that `glob` matches, relative to `path`. */
  matchFiles(path: string, glob: string): string[] {
    if (!this.has(path)) return [];
    this.inputs.add(`${path}/${glob}`);
    const directory = join(this.directory, path);
    return collectProblem(this.problems, directory, () => matchFiles(directory, glob, this.boundary)) ?? [];
  }

  addEntry(value: Entry | Record<string, unknown>, node?: JsonNode): void {
    this.entries.push({ value, locate: () => node?.at([]) ?? { file: this.directory } });
  }

  /** Adds one entry for the files under `path` that `glob` matches, and returns whether there are any. */
  addFiles(path: string, glob: string, keys: Omit<Entry<"rule">, "kind" | "file"> & { kind: MarkdownKind }): boolean {
    const hasFiles = this.matchFiles(path, glob).length > 0;
    if (hasFiles) this.addEntry({ ...keys, file: path === "." ? glob : `${path}/${glob}` });
    return hasFiles;
  }

  reportInvalid(node: JsonNode, cause: string, fix = "Correct the value."): void {
    this.problems.push({ ...node.at([]), code: "invalid-value", cause, fix });
  }

  /** `subject` is a JSON value, or a path in the plugin. */
  reportUnsupported(subject: JsonNode | string, component: string, fix = "The rest of the plugin works."): void {
    const location = typeof subject === "string" ? { file: join(this.directory, subject) } : subject.at([]);
    this.problems.push({ ...location, code: "unsupported-component", cause: `Pi does not support ${component}.`, fix });
  }

  /** Reports each key of `components` that is a path in the plugin. */
  reportUnsupportedPaths(components: Record<string, string>): void {
    for (const [path, component] of Object.entries(components)) {
      if (this.has(path)) this.reportUnsupported(path, component);
    }
  }

  /** Reports each key of `node` that is not in `knownKeys`. */
  reportOtherKeys(node: JsonNode, knownKeys: readonly string[], owner: string): void {
    for (const [key, child] of listChildren(node)) {
      if (!knownKeys.includes(key)) this.reportUnsupported(child, `"${key}" in ${owner}`, "That key has no effect.");
    }
  }
}
