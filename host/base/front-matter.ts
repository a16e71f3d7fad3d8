import { isRecord } from "./json.ts";
import type { Markdown } from "./markdown.ts";
import { ProblemError } from "./problems.ts";

export function throwFrontMatterError({ file }: Markdown, key: string, expected: string): never {
  const cause = `The front matter key "${key}" must be ${expected}.`;
  throw new ProblemError({ code: "invalid-front-matter", file, line: 1, cause, fix: "Add or correct it." });
}

/** Returns the front matter value of `key`, ignoring the key's letter case. */
export function getField({ frontMatter }: Markdown, key: string): unknown {
  const actualKey = Object.keys(frontMatter).find((name) => name.toLowerCase() === key.toLowerCase());
  return frontMatter[actualKey ?? key] ?? undefined;
}

export function getOptionalString(markdown: Markdown, key: string): string | undefined {
  const value = getField(markdown, key);
  if (value === undefined || typeof value === "string") return value?.trim() || undefined;
  return throwFrontMatterError(markdown, key, "a string");
}

export const getRequiredString = (markdown: Markdown, key: string): string =>
  getOptionalString(markdown, key) ?? throwFrontMatterError(markdown, key, "a non-empty string");

/** Splits `text` at the commas outside brace sets, and trims whitespace around every comma. */
export function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const part of text.split(",")) {
    items.push(depth > 0 ? `${items.pop()},${part.trim()}` : part.trim());
    depth = Math.max(0, depth + part.split("{").length - part.split("}").length);
  }
  return items.filter(Boolean);
}

/** Returns the value of `key` as a list. Accepts a YAML list or a comma-separated string. */
export function getOptionalList(markdown: Markdown, key: string): string[] | undefined {
  const value = getField(markdown, key);
  if (value === undefined) return undefined;
  const items: unknown[] = Array.isArray(value) ? value : [value];
  return items.flatMap((item) =>
    typeof item === "string" ? splitList(item) : throwFrontMatterError(markdown, key, "a string or a list of strings"),
  );
}

function getMetadataWords(skill: Markdown, key: string): string[] {
  const metadata = getField(skill, "metadata");
  const values = [isRecord(metadata) ? metadata[key] : undefined].flat();
  return values.flatMap((value) => (typeof value === "string" ? value.split(/\s+/).filter(Boolean) : []));
}

/** Returns the globs in `metadata.cratis-hint-paths`: the paths that trigger a hint for `skill`. */
export const hintPaths = (skill: Markdown): string[] => getMetadataWords(skill, "cratis-hint-paths");

/** Returns the strings in `metadata.cratis-hint-content`. If there are any, a file must contain one to trigger a hint. */
export const getHintContent = (skill: Markdown): string[] => getMetadataWords(skill, "cratis-hint-content");
