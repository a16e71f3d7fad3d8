import { visit } from "jsonc-parser";
import type { JsonPath } from "./json-locations.ts";
import type { Problem } from "./problems.ts";

/** Returns the form in which `key` of the object at `path` is compared, or `undefined` if it may be repeated. */
export type KeyNormalizer = (key: string, path: JsonPath) => string | undefined;

/** Keys are compared this many levels deep, which bounds the cost of their paths. */
const maxDepth = 16;
const maxProblems = 20;

/** Returns a problem for each key of the valid JSON `text` whose object already has that key. */
export function findDuplicateKeys(file: string, text: string, normalizeKey: KeyNormalizer): Problem[] {
  const problems: Problem[] = [];
  const openObjects: Map<string, number>[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void openObjects.push(new Map()),
      onObjectEnd: () => void openObjects.pop(),
      onObjectProperty(key, _offset, _length, lineIndex, _column, getPath) {
        const normalized = openObjects.length <= maxDepth ? normalizeKey(key, getPath()) : undefined;
        if (normalized === undefined) return;
        const [lineByKey, line] = [openObjects.at(-1), lineIndex + 1];
        const previousLine = lineByKey?.get(normalized);
        lineByKey?.set(normalized, line);
        if (previousLine === undefined || problems.length === maxProblems) return;
        const cause = `The key "${key}" repeats the one on line ${previousLine}.`;
        problems.push({ code: "duplicate-key", file, line, cause, fix: "Merge their values under one key." });
      },
    },
    { allowTrailingComma: true },
  );
  return problems;
}
