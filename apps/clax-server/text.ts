import { truncateCodePoints } from "../../capabilities/clax/protocol/limits.ts";
import { controlCharacters } from "../../capabilities/clax/protocol/text.ts";
import { isWithinLength } from "./limits.ts";

export const hasControlCharacters = (text: string): boolean => text.search(controlCharacters) >= 0;

export const toSingleLine = (text: string): string => text.replace(controlCharacters, " ").replace(/\s+/g, " ").trim();

/** Normalizes a working message or a draft's note to one line of at most 140 characters. */
export function formatStatusLine(text: string): { line: string | null; truncated: boolean } {
  const line = toSingleLine(text);
  return isWithinLength(line, 140)
    ? { line: line || null, truncated: false }
    : { line: `${truncateCodePoints(line, 139)}…`, truncated: true };
}

export const hasDuplicates = (values: unknown[]): boolean => new Set(values).size < values.length;
