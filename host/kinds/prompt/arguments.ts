import type { Syntax } from "../../runtime/markdown-placeholders.ts";

/** A placeholder's value. `words` is its form where a shell command has it outside quotes. */
export interface Substitution {
  text: string;
  words?: string[];
}

export interface ArgumentSyntax {
  pattern: RegExp;
  /** Returns `undefined` if `reference` stays as it is. */
  resolve(reference: string): Substitution | undefined;
  /** Returns the text to append if the template has used none of the arguments. */
  formatUnused(): string;
}

export interface Invocation {
  name: string;
  /** The text after the command's name. */
  line: string;
}

/** A quote opens only at the start of an argument, so an apostrophe is text. A backslash is text too, as in a path. */
export const splitArguments = (line: string): string[] =>
  [...line.matchAll(/(?:(["'])((?:\\\1|(?!\1).)*)\1|(?=\S))(\S*)/gs)].map(
    ([, quote = "", quoted = "", rest = ""]) => quoted.replaceAll(`\\${quote}`, quote) + rest,
  );

function createPiSyntax({ line }: Invocation): ArgumentSyntax {
  const args = splitArguments(line);
  const resolve = (reference: string): Substitution => {
    const [, target = "", fallback = "", start, count] =
      /(@|\w+)(?::-(.*)\}|:(\d+)(?::(\d+))?)?/s.exec(reference) ?? [];
    const first = Math.max(Number(start ?? 1) - 1, 0);
    const slice = args.slice(first, count ? first + Number(count) : undefined);
    return { text: (/\d/.test(target) ? args[Number(target) - 1] : slice.join(" ")) || fallback };
  };
  const pattern = /\$(?:\{(?:(?:\d+|@|ARGUMENTS):-[^}]*|@(?::\d+){1,2})\}|\d+|@|ARGUMENTS)/g;
  return { pattern, resolve, formatUnused: () => "" };
}

function createClaudeSyntax({ line }: Invocation, template: string, names: string[]): ArgumentSyntax {
  const args = splitArguments(line);
  // Claude Code first counted from `$1` and now counts from `$0`. Commands of both periods are in use.
  const firstPosition = /(?<!\\)\$0(?!\w|\.\d)/.test(template) ? 0 : 1;
  const resolve = (reference: string): Substitution | undefined => {
    if (reference.startsWith("\\")) return undefined;
    const name = reference.slice(1);
    if (name === "ARGUMENTS") return { text: line, words: args };
    if (names.includes(name)) return { text: args[names.indexOf(name)] ?? "" };
    const text = args[name.startsWith("ARGUMENTS") ? Number(name.slice(10, -1)) : Number(name) - firstPosition];
    return text === undefined ? undefined : { text };
  };
  const words = ["ARGUMENTS", String.raw`\d+(?![.,]\d)`, ...names.map((name) => RegExp.escape(name))].join("|");
  const pattern = new RegExp(String.raw`\\?\$(?:ARGUMENTS\[\d+\]|(?:${words})(?!\w))`, "g");
  return { pattern, resolve, formatUnused: () => `ARGUMENTS: ${line}` };
}

/** `names` are the named arguments that a Claude Code command declares, in order. */
export function createArgumentSyntax(
  syntax: Syntax,
  invocation: Invocation,
  template: string,
  names: string[],
): ArgumentSyntax {
  if (!syntax) return createPiSyntax(invocation);
  if (syntax === "claude-code") return createClaudeSyntax(invocation, template, names);
  const { name, line } = invocation;
  const resolve = (): Substitution => ({ text: line, words: line ? [line] : [] });
  return { pattern: /\{\{args\}\}/g, resolve, formatUnused: () => `/${name} ${line}` };
}
