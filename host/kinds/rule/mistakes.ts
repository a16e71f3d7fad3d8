import { splitList } from "../../base/front-matter.ts";
import type { Markdown } from "../../base/markdown.ts";
import { ProblemError } from "../../base/problems.ts";
import { findNearestMatch } from "../../base/suggest.ts";
import { normalizeName } from "../../base/text.ts";

const scopeKeys = ["paths", "applyTo", "globs"];
const proseKeys = ["description", "title", "name"];

// These match a key in lower case, without dashes and underscores.
const fileListKeyPattern = /^(files?|file(pattern|match|matchpattern|glob|path|type|extension)s?|extensions)$/;
const scopeLikeKeyPattern =
  /^((in|ex)clude[sd]?|ignore|patterns?|match(es)?|regex|scopes?|applies(to)?|only|dirs?|director(y|ies)|folders?)$/;

const listStrings = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.values(value).flatMap(listStrings)
    : typeof value === "string"
      ? splitList(value)
      : [];

export const matchesAll = (glob: string): boolean => /^(\*|(\.?\/)?\*\*(\/\*)?)$/.test(glob);

/** Returns the scope key that the author of `key` probably meant, if its `value` restricts the rule to some files. */
function findIntendedKey(key: string, value: unknown): string | undefined {
  const name = normalizeName(key).replace(/[-_]/g, "");
  const items = listStrings(value).filter((item) => !matchesAll(item));
  if (items.length === 0 || [...scopeKeys, ...proseKeys].some((known) => known.toLowerCase() === key.toLowerCase()))
    return undefined;
  const hasPath = items.some((item) => /[*./\\]/.test(item));
  const hasGlob = items.some((item) => !/\s/.test(item) && /\*[./]|\/\*|\.\*/.test(item));
  const isScope = hasGlob || fileListKeyPattern.test(name) || (hasPath && scopeLikeKeyPattern.test(name));
  const nearestKey = findNearestMatch(name, scopeKeys);
  if (isScope) return nearestKey ?? "paths";
  return hasPath || /^(path|glob|applyto)$/.test(name) ? nearestKey : undefined;
}

/** An empty rule would replace the packaged rule of its name with nothing. */
export function assertRuleHasText({ file, body }: Markdown): void {
  if (body !== "") return;
  const fix = "Write the rule, or delete the file. To turn off a packaged rule, use `disable`.";
  throw new ProblemError({
    code: "questionable-setting",
    file,
    cause: "The rule has no text, so it is not loaded.",
    fix,
  });
}

/** A misspelled scope key, or that of another tool, would make the rule universal. */
export function assertNoUnknownScope({ file, frontMatter }: Markdown): void {
  for (const [key, value] of Object.entries(frontMatter)) {
    const intendedKey = findIntendedKey(key, value);
    if (!intendedKey) continue;
    const cause = `The front matter key "${key}" does not set the rule's scope, so the rule is not loaded.`;
    throw new ProblemError({
      code: "invalid-front-matter",
      file,
      line: 1,
      cause,
      fix: `Did you mean "${intendedKey}"?`,
    });
  }
}
