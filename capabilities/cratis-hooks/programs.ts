import { type ParsedArguments, parseArguments, wordList } from "@cratis/pi";

/** Describes how to find the file operands in a program's arguments. */
export interface ArgumentSyntax {
  valueOptions?: string[];
  /** Options that take two values. */
  pairOptions?: string[];
  /** Subcommands that may precede the operands. */
  subcommands?: string[];
  /** If set, the first operand is a script or pattern, not a file, unless one of these options supplies the script. */
  scriptOptions?: string[];
}

/** Builds a map by program name. Each key of `rows` is a space-separated list of names. */
export const indexByProgram = <Row>(rows: Record<string, Row>): Map<string, Row> =>
  new Map(Object.entries(rows).flatMap(([names, row]) => wordList(names).map((name) => [name, row] as const)));

export const hasAnyOption = (options: ParsedArguments["options"], names: string[] = []): boolean =>
  names.some((name) => options.has(name));

export const sedSyntax: ArgumentSyntax = { scriptOptions: wordList("-e --expression -f --file") };
export const awkSyntax: ArgumentSyntax = { scriptOptions: ["-f", "--file"], valueOptions: ["-F", "-v", "-i"] };
export const yqSyntax: ArgumentSyntax = {
  scriptOptions: ["--from-file"],
  valueOptions: wordList("-o --output-format -p --input-format -I --indent"),
  subcommands: wordList("e eval ea eval-all"),
};
export const inPlaceOptions = ["-i", "--in-place", "--inplace"];

/** Returns the options in `args`, and the operands that are files. */
export function parseFileArguments(args: string[], syntax: ArgumentSyntax): ParsedArguments {
  const { valueOptions = [], pairOptions = [], subcommands = [], scriptOptions } = syntax;
  const isSecondValue = (index: number): boolean => pairOptions.includes(args[index - 2] ?? "");
  // On macOS, `sed -i` is followed by an empty suffix.
  const isEmptySuffix = (index: number): boolean => args[index] === "" && args[index - 1] === "-i";
  const { options, operands } = parseArguments(
    args.filter((_word, index) => !isSecondValue(index) && !isEmptySuffix(index)),
    [...valueOptions, ...pairOptions, ...(scriptOptions ?? [])],
  );
  if (subcommands.includes(operands[0] ?? "")) operands.shift();
  return { options, operands: scriptOptions && !hasAnyOption(options, scriptOptions) ? operands.slice(1) : operands };
}
