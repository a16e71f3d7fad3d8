import { isRecord } from "./json.ts";

/** A shorter value, such as "1", would match unrelated text. */
const minValueLength = 4;

/** Whether `node[key]` is a tag, an image's bytes or a tool's input, and not text that a person or a model reads. */
const isLiteral = (node: Record<string, unknown>, key: string): boolean =>
  ["type", "role", "action", "updatedInput"].includes(key) || node.type === "image";

const isPlainData = (value: unknown): value is Record<string, unknown> =>
  Array.isArray(value) || (isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value)));

function occursIn(node: unknown, value: string, visited = new Set<unknown>()): boolean {
  if (typeof node === "string") return node.includes(value);
  if (!isPlainData(node) || visited.has(node)) return false;
  visited.add(node);
  return Object.values(node).some((child) => occursIn(child, value, visited));
}

/** Replaces the values of variables with their references, in text that goes to the model, the user or a log. */
export class Redactor {
  readonly #replacements = new Map<string, string>();
  #pattern: RegExp | undefined;

  constructor(variableNames: string[] = []) {
    for (const name of variableNames) this.addValue(process.env[name] ?? "", `\${${name}}`);
  }

  /** Also matches each line of `value`, and its URL and JSON encodings. */
  addValue(value: string, replacement: string): void {
    const forms = [
      ...value.split(/\r?\n/),
      encodeURIComponent(value.toWellFormed()),
      JSON.stringify(value).slice(1, -1),
    ];
    for (const form of forms.map((text) => text.trim()))
      if (form.length >= minValueLength) this.#replacements.getOrInsert(form, replacement);
    const longestFirst = [...this.#replacements.keys()].sort((a, b) => b.length - a.length);
    if (longestFirst.length > 0) this.#pattern = new RegExp(longestFirst.map(RegExp.escape).join("|"), "g");
  }

  redactText(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, (value) => this.#replacements.get(value) ?? "") : text;
  }

  /**
   * Returns a copy of `result` with its strings redacted. A value that occurs in `input` stays: a hook that returns a
   * file's text with a note must not alter that text.
   */
  redactResult<Result>(result: Result, input?: unknown): Result {
    const pattern = this.#pattern;
    if (!pattern) return result;
    const isInInput = new Map<string, boolean>();
    const replace = (value: string): string =>
      isInInput.getOrInsertComputed(value, () => occursIn(input, value)) ? value : this.redactText(value);
    const copies = new Map<unknown, Record<string, unknown>>();
    const redactNode = (node: unknown): unknown => {
      if (typeof node === "string") return node.replace(pattern, replace);
      if (!isPlainData(node) || copies.has(node)) return copies.get(node) ?? node;
      const copy = (Array.isArray(node) ? [...node] : { ...node }) as Record<string, unknown>;
      copies.set(node, copy);
      for (const key of Object.keys(copy)) if (!isLiteral(node, key)) copy[key] = redactNode(copy[key]);
      return copy;
    };
    return redactNode(result) as Result;
  }
}
