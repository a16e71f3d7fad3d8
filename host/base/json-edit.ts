// jsonc-parser's `modify` reformats the adjacent values, and separates a value from its trailing comment.
import { type Node, parseTree, stripComments } from "jsonc-parser";
import { getMembers } from "./json-locations.ts";
import { normalizeName } from "./text.ts";

export type JsonEdit = [path: string[], value: unknown];

const lineEnd = /\r\n?|\n/;

const getIndentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(0, offset).split(lineEnd).at(-1) ?? "")?.[0] ?? "";

const detectStyle = (text: string): { eol: string; step: string } => ({
  eol: lineEnd.exec(text)?.[0] ?? "\n",
  step: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
});

function formatValue(value: unknown, indent: string, text: string): string {
  const { eol, step } = detectStyle(text);
  return JSON.stringify(value, null, step).replaceAll("\n", eol + indent);
}

function addProperty(text: string, object: Node, key: string, value: unknown): string {
  const { eol, step } = detectStyle(text);
  const lastProperty = object.children?.at(-1);
  const lastEnd = lastProperty ? lastProperty.offset + lastProperty.length : object.offset + 1;
  const closeOffset = object.offset + object.length - 1;
  const tail = text.slice(lastEnd, closeOffset).trimEnd();
  const comma = lastProperty && !stripComments(tail).includes(",") ? "," : "";
  const [before, after] = [text.slice(0, lastEnd) + comma + tail, text.slice(lastEnd + tail.length)];
  const isOnOneLine = !lineEnd.test(text.slice(object.offset, closeOffset));
  if (lastProperty && isOnOneLine) return `${before} ${JSON.stringify(key)}: ${JSON.stringify(value)}${after}`;

  const outerIndent = getIndentAt(text, object.offset);
  const indent = lastProperty ? getIndentAt(text, lastProperty.offset) : outerIndent + step;
  const property = `${eol}${indent}${JSON.stringify(key)}: ${formatValue(value, indent, text)}`;
  return before + property + (isOnOneLine ? eol + outerIndent + after.trimStart() : after);
}

/** Returns the value of the last member of `object` that `readAiJson` would read as `key`. */
export const findMember = (object: Node, key: string): Node | undefined =>
  [...getMembers(object)].findLast(([actualKey]) => normalizeName(actualKey) === normalizeName(key))?.[1];

/** Sets `value` at `path` in the JSON object `text`, and changes no other byte. Keys are case-insensitive. */
export function applyJsonEdit(text: string, [path, value]: JsonEdit): string {
  let node = parseTree(text) as Node;
  for (const [depth, key] of path.entries()) {
    const member = findMember(node, key);
    const nested = path.slice(depth + 1).reduceRight((inner, name) => ({ [name]: inner }), value);
    if (!member) return addProperty(text, node, key, nested);
    node = member;
  }
  const replacement = formatValue(value, getIndentAt(text, node.offset), text);
  return text.slice(0, node.offset) + replacement + text.slice(node.offset + node.length);
}
