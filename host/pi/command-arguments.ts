const letter = String.raw`[\p{L}\p{N}]`;
const apostrophe = `(?<=${letter})'(?=${letter})`;
/** A pair of quotes. A single quote cannot open after a letter or close before one, where it is an apostrophe. */
const quoted = `"([^"]*)"|(?<!${letter})'([^']*(?:${apostrophe}[^']*)*)'(?!${letter})`;

/** Splits a slash command's `line` at whitespace outside quotes. A backslash or an unpaired quote is text. */
export function splitCommandArguments(line: string): string[] {
  const words = line.match(new RegExp(String.raw`(?:${quoted}|\S)+`, "gu")) ?? [];
  return words.map((word) => word.replace(new RegExp(quoted, "gu"), "$1$2"));
}
