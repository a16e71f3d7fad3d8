const characterClasses = new Map(
  Object.entries({
    alnum: "A-Za-z0-9",
    alpha: "A-Za-z",
    blank: " \\t",
    cntrl: "\\x00-\\x1f\\x7f",
    digit: "0-9",
    graph: "!-~",
    lower: "a-z",
    print: " -~",
    punct: "!-/:-@\\[-`{-~",
    space: "\\s",
    upper: "A-Z",
    xdigit: "0-9A-Fa-f",
  }),
);

const escapeOrBracket = /\\.|\[(\^?)(\]?)((?:\[:\w+:\]|\\.|[^\]\\])*)\]/g;

function expandClass(matchedText: string, name: string): string {
  const members = characterClasses.get(name);
  if (members === undefined) throw new Error(`${matchedText} is not a POSIX character class.`);
  return members;
}

/** Compiles a regular expression that may have POSIX brackets: classes such as `[:space:]`, and a leading `]`. */
export const compilePosixPattern = (source: string): RegExp =>
  new RegExp(
    source.replace(escapeOrBracket, (matchedText, negation: string, bracket: string, members?: string) =>
      members === undefined
        ? matchedText
        : `[${negation}${bracket && "\\]"}${members.replace(/\[:(\w+):\]/g, expandClass)}]`,
    ),
  );
