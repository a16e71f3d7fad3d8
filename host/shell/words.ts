import type { CommandArgument } from "unbash";
import { wordList } from "./arguments.ts";

export interface Word {
  value: string;
  /** The source text, with its quotes. */
  text: string;
  /** The statically known output of the word's substitutions. */
  substitutionOutput: string;
}

/** Brace expansion copies the word for each alternative, so longer words are not expanded. */
const maxBracedLength = 256;
const filterPrograms = wordList("cat tee sed tr grep head tail sort uniq envsubst");

export const createLiteralWord = (value: string): Word => ({ value, text: value, substitutionOutput: "" });

/** Applies brace expansion to an argument: `.env{.example,}` expands to two words. */
export function expandWord(node: CommandArgument, substitutionOutput: string): Word[] {
  if (node.type === "Assignment") return [createLiteralWord(node.text)];
  const { value, text, parts } = node;
  const braces = parts?.find((part) => part.type === "BraceExpansion" && part.text.includes(","));
  if (!braces || text.length > maxBracedLength) return [{ value, text, substitutionOutput }];
  const alternatives = braces.text.slice(1, -1).split(",");
  return alternatives.map((alternative) => createLiteralWord(value.replace(braces.text, () => alternative)));
}

export function getProgramName(program: string): string {
  const baseName = program.slice(Math.max(program.lastIndexOf("/"), program.lastIndexOf("\\")) + 1);
  return baseName.toLowerCase().replace(/\.(exe|cmd|bat|ps1|dll)$/, "");
}

const unescapeNewlines = (text: string): string => text.replaceAll("\\n", "\n");

function predictEchoOutput(args: string[]): string {
  const flags = /^-[neE]+$/.exec(args[0] ?? "")?.[0];
  const text = `${args.slice(flags ? 1 : 0).join(" ")}\n`;
  return flags?.includes("e") ? unescapeNewlines(text) : text;
}

/** Each value without a matching format specifier is printed on its own line. */
function predictPrintfOutput([format = "", ...values]: string[]): string {
  let valueIndex = 0;
  const output = unescapeNewlines(format).replace(/%[sb]/g, () => values[valueIndex++] ?? "");
  return [output, ...values.slice(valueIndex)].join("\n");
}

/** Returns a command's statically known output. A filter program is assumed to copy `input` unchanged. */
export function predictOutput(name: string, args: string[], input: string): string {
  if (filterPrograms.includes(name)) return input;
  if (name === "which" || (name === "command" && args[0] === "-v")) return args.at(-1) ?? "";
  if (name === "echo" || name === "write-output") return predictEchoOutput(args);
  return name === "printf" ? predictPrintfOutput(args) : "";
}
