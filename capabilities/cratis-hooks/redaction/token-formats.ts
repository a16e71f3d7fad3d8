import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretRange } from "./redact.ts";
import { isCommonDefault } from "./secret-values.ts";

interface Finding {
  range: [start: number, end: number];
  /** The rule's message arguments, which include the matched text. */
  message: Record<string, unknown>;
}

/** The part of Secretlint's rule interface that scanners use. Its engine is asynchronous and indexes every line. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

let reportFinding: (finding: Finding, name: string) => void;

// A filter rule would let a `secretlint-disable` comment in the output turn redaction off.
const scanners = (rules as unknown as Rule[])
  .filter(({ meta }) => !meta.id.includes("filter"))
  .map((rule) => {
    const name = rule.meta.id.replace(/.*-rule-/, "");
    const createTranslator = () => (_id: string, values: object) => values;
    return rule.create({ createTranslator, report: (finding: Finding) => reportFinding(finding, name) }, {});
  });

function locateSecret(text: string, { range: [start, end], message }: Finding): [start: number, end: number] {
  // For `name = value`, a rule reports the value's length at the name's index.
  const value = Object.values(message).find((each) => typeof each === "string" && each.length === end - start);
  const valueStart = typeof value === "string" ? Math.max(text.indexOf(value, start), start) : start;
  const valueEnd = valueStart + end - start;
  const [, prefix, password] = /^([\w+:]+:\/\/[^:]*:)([^/]+)@/.exec(text.slice(valueStart, valueEnd)) ?? [];
  if (!prefix || !password) return [valueStart, valueEnd];
  return [valueStart + prefix.length, valueStart + prefix.length + password.length];
}

/** Finds the token formats of Secretlint's recommended rules. Of a URL, only the password is a secret. */
export function findTokens(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  reportFinding = (finding, name) => {
    const [start, end] = locateSecret(text, finding);
    if (!isCommonDefault(text.slice(start, end))) ranges.push({ start, end, name });
  };
  for (const scanner of scanners) scanner.file({ content: text });
  return ranges;
}
