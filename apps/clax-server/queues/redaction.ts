// Applied when a report is read, so that it also covers the reports that earlier releases stored.
import type { JsonObject } from "../../../capabilities/clax/protocol/wire.ts";

const placeholder = "\u2039redacted\u203a";
const secretName = "(?:password|passwd|token|secret|key|authorization|cookie)";
const secretNamePattern = new RegExp(`${secretName}$`, "i");

/** The first group of each pattern is kept. A lookbehind limits each scan to one attempt per word, for linear cost. */
const secretPatterns = [
  /\b((?:bearer|basic) )[\w.~+/=-]{8,}/gi,
  /(:\/\/)[^\s/@:]*:[^\s/@]*(?=@)/g,
  /([?&#][^\s=&?#]{1,100}=)[^\s&#"']+/g,
  new RegExp(`(${secretName}(?:=|["']?: ?(?=["'])))(?:"[^"]*"|'[^']*'|[^\\s&;,]+)`, "gi"),
  /()(?<![\w.-])(?:cx[a-z]_|eyJ)[\w.-]{8,}/g,
  /()(?<![\w.+-])[\w.+-]+@[\w-]+\.[a-z][\w.-]*/gi,
  /()(?<![\w+-])(?=[\w+-]*\d)[\w+-]{32,}={0,2}/g,
];

/** Replaces credentials, tokens, query values, email addresses and long encoded strings. */
export const redactText = (text: string): string =>
  secretPatterns.reduce((result, pattern) => result.replace(pattern, `$1${placeholder}`), text);

/** Redacts every string in `context`, except in `release`, whose commit hash is not a secret. */
export function redactContext({ release, ...context }: JsonObject): JsonObject {
  const redactValue = (name: string, value: unknown): unknown => {
    if (typeof value !== "string") return value;
    return secretNamePattern.test(name) ? placeholder : redactText(value);
  };
  return { ...JSON.parse(JSON.stringify(context), redactValue), release };
}
