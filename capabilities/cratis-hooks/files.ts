import { readFileSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import { decodeText, formatProblem, ignoreErrors, isInside, readJson, schemaProblems } from "@cratis/pi";

const maxSmallFileBytes = 2_000_000;

/** Returns `undefined` if `path` does not exist or is inaccessible. */
export const getStats = (path: string): Stats | undefined =>
  ignoreErrors(() => statSync(path, { throwIfNoEntry: false }));

/** Returns `undefined` unless `path` is a readable regular file of at most `maxSmallFileBytes`. */
export function readSmallFile(path: string): string | undefined {
  const stats = getStats(path);
  if (!stats?.isFile() || stats.size > maxSmallFileBytes) return undefined;
  return ignoreErrors(() => decodeText(readFileSync(path)));
}

export const isDirectory = (path: string): boolean => getStats(path)?.isDirectory() ?? false;

/** Lowercases `path` and uses forward slashes, because Windows and macOS file names are case-insensitive. */
export const toComparablePath = (path: string): string => path.toLowerCase().replaceAll(sep, "/");

/** Whether `path` is `directory` or a descendant of it, ignoring case. */
export const containsPath = (directory: string, path: string): boolean =>
  isInside(directory.toLowerCase(), path.toLowerCase());

/** Reads `file` and validates it against `schema`. The error names the file, the line and the fix. */
export function readValidatedJson<Value>(file: string, schema: object): Value {
  const json = readJson(file);
  const [problem] = schemaProblems(schema, json.value, json);
  if (problem) throw new Error(formatProblem(problem));
  return json.value as Value;
}
