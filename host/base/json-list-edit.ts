import { type Node, parseTree } from "jsonc-parser";
import { applyJsonEdit, findMember } from "./json-edit.ts";

/** Replaces the item at `index`, removes it if `value` is undefined, or without `index` appends `value`. */
export interface JsonListEdit {
  /** A top-level key, which is case-insensitive. */
  key: string;
  index?: number;
  value?: unknown;
}

const commentPattern = /\/\/[^\r\n]*|\/\*.*?\*\//gs;

const getEnd = ({ offset, length }: Node): number => offset + length;

const formatInline = (value: unknown): string =>
  JSON.stringify(value, null, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, "")
    .replace(/\n */g, " ");

/** Returns the offset of the comma between `start` and `end`, outside comments, or -1. */
function findComma(text: string, start: number, end: number): number {
  const index = text
    .slice(start, end)
    .replace(commentPattern, (comment) => " ".repeat(comment.length))
    .indexOf(",");
  return index < 0 ? -1 : start + index;
}

function appendItem(text: string, list: Node, last: Node, value: unknown): string {
  const [lastEnd, close] = [getEnd(last), getEnd(list) - 1];
  const tail = text.slice(lastEnd, close).trimEnd();
  const comma = findComma(text, lastEnd, close) < 0 ? "," : "";
  const lineStart = /(\r\n?|\n)[ \t]*$/.exec(text.slice(list.offset, last.offset))?.[0];
  const separator = lineStart ?? (tail.includes("//") ? "\n" : " ");
  return text.slice(0, lastEnd) + comma + tail + separator + formatInline(value) + text.slice(lastEnd + tail.length);
}

function removeItem(text: string, list: Node, items: Node[], index: number): string {
  const [previous, item, next] = [items[index - 1], items[index] as Node, items[index + 1]];
  let [before, after] = [text.slice(0, item.offset), text.slice(getEnd(item))];
  const removeCharacter = (part: string, offset: number): string => part.slice(0, offset) + part.slice(offset + 1);
  const nextComma = findComma(after, 0, (next?.offset ?? getEnd(list)) - getEnd(item));
  if (nextComma >= 0) after = removeCharacter(after, nextComma);
  else if (previous) before = removeCharacter(before, findComma(text, getEnd(previous), item.offset));
  // Remove the item's line if it is now blank.
  if (/^[ \t]*[\r\n]/.test(after)) return before.replace(/(\r\n?|\n)?[ \t]*$/, "") + after.replace(/^[ \t]*/, "");
  return next ? before + after.replace(/^[ \t]*/, "") : before.replace(/[ \t]*$/, "") + after;
}

/** Edits a list in the JSON object `text`, and keeps its other items and its comments. */
export function applyJsonListEdit(text: string, { key, index, value }: JsonListEdit): string {
  const list = findMember(parseTree(text) as Node, key);
  if (!list || /^\[\s*\]$/.test(text.slice(list.offset, getEnd(list)))) return applyJsonEdit(text, [[key], [value]]);
  const items = list.children ?? [];
  const item = items.at(index ?? -1);
  if (!item) return text.slice(0, list.offset + 1) + formatInline(value) + text.slice(list.offset + 1);
  if (index === undefined) return appendItem(text, list, item, value);
  if (value === undefined) {
    const edited = removeItem(text, list, items, index);
    return edited.slice(0, list.offset) + edited.slice(list.offset).replace(/^\[\s*\]/, "[]");
  }
  return text.slice(0, item.offset) + formatInline(value) + text.slice(getEnd(item));
}

/** Removes `key` from the top-level object `section` of `text`, and keeps its other members and its comments. */
export function removeJsonMember(text: string, section: string, key: string): string {
  const object = findMember(parseTree(text) as Node, section);
  const property = object && findMember(object, key)?.parent;
  if (!object?.children || !property) return text;
  const edited = removeItem(text, object, object.children, object.children.indexOf(property));
  return edited.slice(0, object.offset) + edited.slice(object.offset).replace(/^\{\s*\}/, "{}");
}
