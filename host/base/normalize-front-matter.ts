// Editors and other agents accept front matter that YAML, and so Pi, does not.

/** A license comment or a pasted code fence. Read as body, the front matter after it would give an agent every tool. */
const preamble = /(?:<!--(?:(?!-->).)*-->\s*)*(?:`{3,}\w*\s*)?(?=---[ \t]*\n[\w-]+:)/s;
const frontMatterPattern = new RegExp(`^(?:\\s*\\n)?(?:${preamble.source})?(---(?!-).*?)(\\n---[^\\n]*)`, "s");

/** YAML would parse `globs: *.ts` as an alias, and `{a,b}/**` as a map. */
const unquotedGlobs = /^((?:applyTo|globs|paths):[ \t]*|[ \t]*- )([*{!].*)$/gim;

const scalarKey = /^(name|tools|argument-hint|disable-model-invocation):(?=\s|$)(.*)/i;

/** Detects a reserved first character, a colon before any comment, or text after a flow sequence or a quoted phrase. */
const needsQuotes = (value: string): boolean =>
  /^[*@`%]|^[^"'[{>|#].*:(\s|$)|^(\[[^\]"']*\]|"[^"\\]*"|'[^']*'(?!'))\s*\S/.test(value.replace(/ #.*/, "").trim());

const quoteValue = (value: string): string => JSON.stringify(value.trim());

/** Without the space, YAML reads `tools:read` as text, and an agent would get every tool. */
const unspacedKeys = /^(name|description|model|tools|(?:disallowed|exclude)[-_]?tools):(?=\S)/gim;

/** Inserts the space after a known key, and replaces the tabs that indent a list item. */
const normalizeSpacing = (members: string): string =>
  members.replace(unspacedKeys, "$1: ").replace(/^\t+(?=- )/gm, (tabs) => "  ".repeat(tabs.length));

const descriptionKey = /^(description|when_to_use):(?=\s|$)/i;
const blockHeader = /^\s*[|>][+\d-]*\s*(#.*)?$/;
const quotedScalar = /^("([^"\\]|\\[\n "\\/0abefnrtuvxLNPU_])*"|'([^']|'')*')(\s+#.*)*$/;
const isUnindented = (line: string): boolean => /^\S/.test(line);

/** Splits the front matter at its top-level keys. A description includes its unindented lines that are not keys. */
function splitMembers(text: string): string[] {
  const members: string[][] = [];
  const lines = normalizeSpacing(text).split("\n");
  const lastExampleEnd = lines.findLastIndex((line) => line.includes("</example>"));
  let isInExample = false;
  for (const [index, line] of lines.entries()) {
    const member = members.at(-1);
    const isInDescription = descriptionKey.test(member?.[0] ?? "");
    const introducesExample = /^[\w-]+:\s*<example>/.test(`${line} ${lines[index + 1] || lines[index + 2]}`);
    const isKeyOrComment = /^([\w.-]+[ \t]*:(\s|$)|#)/.test(line) && !isInExample && !introducesExample;
    if (member && !(isInDescription ? isKeyOrComment : /^\w/.test(line))) member.push(line);
    else members.push([line]);
    const tag = line.match(/<\/?example>/g)?.at(-1);
    if (tag) isInExample = tag === "<example>" && index < lastExampleEnd;
  }
  return members.map((member) => member.join("\n"));
}

/** Reads a description as the text that its author sees. Keeps the number of lines, for the locations of errors. */
function normalizeDescription(key: string, value: string): string {
  const [first = "", ...rest] = value.split("\n");
  const hasUnindented = rest.some(isUnindented);
  if (blockHeader.test(first)) {
    const indent = /^ */.exec(rest.find((line) => line.trim()) ?? "")?.[0] || "  ";
    const indentLine = (line: string): string => (line && !line.startsWith(indent) ? indent + line.trimStart() : line);
    return `${key}:${[first, ...rest.map(indentLine)].join("\n")}`;
  }
  if (quotedScalar.test(value.trim())) return `${key}:${value.replace(/\n(?=\S)/g, "\n ")}`;
  // `# text` is a comment, but `#builds` and `#12` are words.
  const lines = [first.replace(/\s#(\s.*)?$/, ""), ...rest];
  const text = lines.reduce((joined, line) => joined + (/^\s+\S/.test(line) ? " " : "\n") + line.trim(), "").trim();
  const isPlain = !hasUnindented && !/^[-?,[\]{}#&*!|>'"%@`]|:(\s|$)|\s#/.test(text);
  return isPlain ? `${key}:${value}` : `${key}: ${quoteValue(text)}${"\n".repeat(rest.length)}`;
}

/** Normalizes one top-level key and its continuation lines. */
function normalizeMember(member: string): string {
  const [prefix, textKey] = descriptionKey.exec(member) ?? [];
  if (prefix && textKey) return normalizeDescription(textKey.toLowerCase(), member.slice(prefix.length));
  const normalized = member.replace(
    scalarKey,
    (_line, key: string, value: string) =>
      `${key.toLowerCase()}:${needsQuotes(value) ? ` ${quoteValue(value)}` : value}`,
  );
  const isBlockScalar = /^[\w-]+:\s+[|>]/.test(member);
  return isBlockScalar
    ? normalized
    : normalized.replace(unquotedGlobs, (_line, key: string, globs: string) => key + quoteValue(globs));
}

/** Returns `text` with its front matter at offset 0, as strict YAML, with the keys that Pi reads in lower case. */
export const normalizeFrontMatter = (text: string): string =>
  text.replace(
    frontMatterPattern,
    (_all, members: string, end: string) => splitMembers(members).map(normalizeMember).join("\n") + end,
  );

/** Returns `text` with normalized front matter, in which each key of `values` has its value. */
export function setFrontMatter(text: string, values: Record<string, string>): string {
  const [, members = "---"] = frontMatterPattern.exec(text) ?? [];
  const retained = splitMembers(members)
    .map(normalizeMember)
    .filter((member) => !Object.hasOwn(values, member.replace(/\s*:.*/s, "")));
  const added = Object.entries(values).map(([key, value]) => `${key}: ${quoteValue(value)}`);
  return [...retained, ...added, "---", "", stripFrontMatter(text)].join("\n");
}

/** Returns the body of `text` without parsing its front matter. */
export const stripFrontMatter = (text: string): string => text.replace(frontMatterPattern, "").trim();
