export interface ParsedArguments {
  /** By name, dashes included. A flag's value is empty. */
  options: Map<string, string>;
  operands: string[];
}

/** Splits `-abc` into `-a`, `-b` and `-c`. An option in `valueOptions` takes the rest of `word` as its value. */
function splitCluster(word: string, valueOptions: readonly string[]): [name: string, value?: string][] {
  const options: [string, string?][] = [];
  for (let index = 1; index < word.length; index++) {
    const name = `-${word[index]}`;
    const hasValue = valueOptions.includes(name) && index + 1 < word.length;
    if (hasValue) return [...options, [name, word.slice(index + 1).replace(/^=/, "")]];
    options.push([name]);
  }
  return options;
}

function splitOption(word: string, valueOptions: readonly string[]): [name: string, value?: string][] {
  if (valueOptions.includes(word)) return [[word]];
  if (!word.startsWith("--")) return splitCluster(word, valueOptions);
  const equalsIndex = word.indexOf("=");
  return [equalsIndex < 0 ? [word] : [word.slice(0, equalsIndex), word.slice(equalsIndex + 1)]];
}

/** Reads arguments as `getopt` does. Options that are not among `valueOptions` are flags. */
export function parseArguments(
  args: readonly string[],
  valueOptions: readonly string[] = [],
  { stopAtOperand = false } = {},
): ParsedArguments {
  const options = new Map<string, string>();
  const operands: string[] = [];
  let index = 0;
  while (index < args.length) {
    const word = args[index] ?? "";
    const isOption = word.length > 1 && word.startsWith("-");
    if (!isOption && stopAtOperand) break;
    index++;
    if (word === "--") break;
    if (!isOption) operands.push(word);
    for (const [name, value] of isOption ? splitOption(word, valueOptions) : []) {
      options.set(name, value ?? (valueOptions.includes(name) ? (args[index++] ?? "") : ""));
    }
  }
  return { options, operands: operands.concat(args.slice(index)) };
}

/** Splits `text` at whitespace, which keeps tables of programs and options compact. */
export const wordList = (text: string): string[] => text.trim().split(/\s+/);
