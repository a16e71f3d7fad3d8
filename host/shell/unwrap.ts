import { parseArguments } from "./arguments.ts";
import { createLiteralWord, type Word } from "./words.ts";
import type { Wrapper } from "./wrappers.ts";

/** The command that a wrapper runs: either words that are already split, or a script to parse. */
export type InnerCommand = ({ words: Word[] } | { script: string }) & { directory?: string };

type Options = Map<string, string>;

const standardInput = ["-", "/dev/stdin"];

const joinWords = (words: Word[]): string => words.map(({ value }) => value).join(" ");

const findOptionValue = (options: Options, names: string[] = []): string | undefined =>
  names.map((name) => options.get(name)).find((value) => value !== undefined);

function skipOwnArguments(wrapper: Wrapper, words: Word[]): { options: Options; rest: Word[] } {
  const {
    valueOptions = [],
    scriptOptions = [],
    scriptShellOptions = [],
    directoryOptions = [],
    operandCount = 0,
  } = wrapper;
  const options: Options = new Map();
  let rest = words;
  for (let skipped = 0; skipped <= operandCount; skipped++) {
    // A shell's `+x` disables the option `-x`, and is parsed in the same way.
    const args = rest.slice(skipped > 0 ? 1 : 0).map(({ value }) => value.replace(/^\+/, "-"));
    const parsed = parseArguments(
      args,
      [...valueOptions, ...scriptOptions, ...scriptShellOptions, ...directoryOptions],
      {
        stopAtOperand: true,
      },
    );
    for (const [name, value] of parsed.options) options.set(name, value);
    rest = rest.slice(rest.length - parsed.operands.length);
  }
  return { options, rest };
}

function findDelimitedCommands([start, end]: NonNullable<Wrapper["delimiters"]>, words: Word[]): Word[][] {
  const commands: Word[][] = [];
  let current: Word[] | undefined;
  for (const word of words) {
    if (current && end?.test(word.value)) current = undefined;
    else if (current) current.push(word);
    else if (start.test(word.value)) {
      current = [];
      commands.push(current);
    }
  }
  return commands;
}

/** Returns the script that a shell runs, or "" for a script file, which is not read. */
function getShellScript([first]: Word[], options: Options, input: string): string {
  if (options.has("-c")) return first?.value ?? "";
  if (!first || options.has("-s") || standardInput.includes(first.value)) return input;
  return first.text.startsWith("<(") ? first.substitutionOutput : "";
}

function getInnerCommands(wrapper: Wrapper, rest: Word[], options: Options, input: string): InnerCommand[] {
  const { runs = "command" } = wrapper;
  const script = findOptionValue(options, wrapper.scriptOptions);
  if (script !== undefined) return [{ script: `${script} ${joinWords(rest)}` }];
  if (findOptionValue(options, wrapper.scriptShellOptions) !== undefined) return [{ script: joinWords(rest) }];
  if (runs === "shell") return [{ script: getShellScript(rest, options, input) }];
  if (rest.length === 0) return wrapper.input === "script" ? [{ script: input }] : [];
  if (runs === "nothing") return [];
  if (rest[0]?.value === wrapper.listSeparator) return rest.slice(1).map(({ value }) => ({ script: value }));
  if (runs !== "command") return [{ script: joinWords(runs === "data" ? rest.slice(0, 1) : rest) }];
  const start = rest.findIndex(({ value }) => !/^(\w+=|-$)/.test(value));
  const inputArguments = wrapper.input === "arguments" && !options.has("-I") ? (input.match(/\S+/g) ?? []) : [];
  return start < 0 ? [] : [{ words: rest.slice(start).concat(inputArguments.map(createLiteralWord)) }];
}

/** Returns the commands that `wrapper` runs, given the arguments `words` and the standard input `input`. */
export function unwrapCommand(wrapper: Wrapper, words: Word[], input: string): InnerCommand[] {
  const delimited = wrapper.delimiters ? findDelimitedCommands(wrapper.delimiters, words) : [];
  if (delimited.length > 0)
    return delimited.map((words) => (wrapper.runs === "script" ? { script: joinWords(words) } : { words }));

  const { options, rest } = skipOwnArguments(wrapper, words);
  if (findOptionValue(options, wrapper.noExecuteOptions) !== undefined) return [];
  const subcommand = Object.entries(wrapper.subcommands ?? {}).find(([name]) => name === rest[0]?.value)?.[1];
  if (subcommand) return unwrapCommand(subcommand, rest.slice(1), input);
  const directory = findOptionValue(options, wrapper.directoryOptions);
  return getInnerCommands(wrapper, rest, options, input).map((inner) => ({ ...inner, directory }));
}
