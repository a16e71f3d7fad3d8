const quoteForBash = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** PowerShell syntax that bash would misparse, with its translation. The first matching pattern wins. */
const rewrites: [piece: RegExp, rewrite: (text: string) => string][] = [
  [/<#[\s\S]*?(?:#>|$)|(?<!\S)#.*/, () => " "],
  [/@['"]\r?\n[\s\S]*?(?:\n['"]@|$)/, (text) => quoteForBash(text.slice(2, -2))],
  [/'[^']*(?:''[^']*)*'/, (text) => quoteForBash(text.slice(1, -1).replaceAll("''", "'"))],
  [/"[^"`]*(?:`[\s\S][^"`]*)*"/, (text) => text.replace(/`([\s\S])/g, "\\$1")],
  [/`\r?\n|[\r,]/, () => " "],
  [/`./, (text) => `\\${text[1]}`],
  // An assignment, or the call operator, before a command.
  [/\$[\w:]+[ \t]*\+?=|(?<![&>])&(?!&)/, () => " "],
  [/\$\{[\w:]+\}/, (text) => text],
  // A block or a group runs its commands and is one word, as a command substitution is.
  [/\$?[({]/, () => "$( "],
  [/[)}]/, () => "\n)"],
  [/(?<![\w$-])(?:if|else|for|while|until|do|function|select|in)\b/, (text) => `\\${text}`],
  // A cmdlet's parameter is a long option, not a cluster of short ones.
  [/(?<!\S)-(?:[A-Z][a-z]{2}\w*|(?:literal|file)?path\b|destination\b|value\b)/, (text) => `-${text.toLowerCase()}`],
];

const combinedPattern = new RegExp(rewrites.map(([pattern]) => `(${pattern.source})`).join("|"), "g");

/** Returns bash that runs the same commands on the same files. For analysis only: expressions are not preserved. */
export const translateToBash = (powershell: string): string =>
  powershell.replaceAll("\\", "/").replace(combinedPattern, (text, ...groups: unknown[]) => {
    const [, rewrite] = rewrites[groups.findIndex((group) => group !== undefined)] ?? [];
    return rewrite?.(text) ?? text;
  });
