import { formatMarker } from "./marker.ts";

export interface SecretRange {
  start: number;
  end: number;
  name: string;
}

/** A shorter value is replaced only as a whole word, because it can be part of an unrelated one. */
const minEmbeddedLength = 12;

const isWholeWord = (text: string, start: number, end: number): boolean =>
  !/[a-z\d]/i.test(text.charAt(end)) &&
  // The preceding letter may end an escape sequence or a terminal color code.
  (!/[a-z\d]/i.test(text.charAt(start - 1)) || /(\\[nt]|[[;]\d*[mK])$/.test(text.slice(Math.max(start - 5, 0), start)));

export function findValues(text: string, namesByValue: ReadonlyMap<string, string>): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (const [value, name] of namesByValue) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      const end = start + value.length;
      if (value.length >= minEmbeddedLength || isWholeWord(text, start, end)) ranges.push({ start, end, name });
    }
  }
  return ranges;
}

/** Replaces each range with a marker. Overlapping ranges share the first one's marker. */
export function replaceRanges(text: string, ranges: SecretRange[]): string {
  let redacted = "";
  let index = 0;
  for (const { start, end, name } of ranges.toSorted((a, b) => a.start - b.start)) {
    if (start >= index) redacted += text.slice(index, start) + formatMarker(name);
    index = Math.max(index, end);
  }
  return redacted + text.slice(index);
}

/** Applies `transform` to each string of a JSON value, except image data. Unchanged parts keep their identity. */
export function mapStrings<Value>(value: Value, transform: (text: string) => string, ancestors: unknown[] = []): Value {
  if (typeof value === "string") return transform(value) as Value;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
  if (ancestors.includes(value) || ("type" in value && value.type === "image" && "mimeType" in value)) return value;
  const path = [...ancestors, value];
  const original = Object.entries(value);
  const entries = original.map(([key, member]) => [key, mapStrings(member, transform, path)]);
  if (entries.every(([, member], index) => Object.is(member, original[index]?.[1]))) return value;
  return (Array.isArray(value) ? entries.map(([, member]) => member) : Object.fromEntries(entries)) as Value;
}
