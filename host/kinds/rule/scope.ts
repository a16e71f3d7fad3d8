import type { Entry } from "../../../manifest/types.ts";
import { getField, getOptionalList, throwFrontMatterError } from "../../base/front-matter.ts";
import type { Markdown } from "../../base/markdown.ts";
import type { MarkdownDescription } from "../../plugins/capability.ts";
import type { NameClaim } from "../kind.ts";
import { getProfileConditions } from "../shared/profile-conditions.ts";
import { getLanguageConditions } from "./language-conditions.ts";
import { assertNoUnknownScope, assertRuleHasText, matchesAll } from "./mistakes.ts";

function readGlobs(markdown: Markdown): string[] {
  const fromRoot = ["applyTo", "paths"].flatMap((key) => {
    const globs = getOptionalList(markdown, key);
    return globs?.length === 0 ? throwFrontMatterError(markdown, key, "one glob or more") : (globs ?? []);
  });
  // In Cursor's `globs`, one without a slash matches at any depth.
  const cursorGlobs = (getOptionalList(markdown, "globs") ?? []).map((glob) =>
    glob.replace(/^(!?)([^/\\]*)$/, "$1**/$2"),
  );
  return [...new Set([...fromRoot, ...cursorGlobs])];
}

/** Cursor and Copilot apply a rule that has no globs only on request. Windsurf and Kiro have a key for that. */
const isOnRequest = (markdown: Markdown): boolean =>
  getField(markdown, "alwaysApply") === false ||
  /\.(mdc|instructions\.md)$/i.test(markdown.file) ||
  ["trigger", "inclusion"].some((key) => /^(manual|model_decision|auto)$/i.test(String(getField(markdown, key))));

/** Makes `glob` start at the project root instead of the directory `scope`, unless it already names that directory. */
function prefixGlob(glob: string, scope: string): string {
  const [, negation = "", path = ""] = /^(!?)(?:\.?\/)?(.*)$/s.exec(glob) ?? [];
  const rest = path.startsWith(`${scope}/`) ? path.slice(scope.length + 1) : path;
  return `${negation}${scope.replace(/[[\]]/g, "\\$&")}/${rest}`;
}

/** Classifies a rule as universal or path-scoped, from the front matter of Cratis, Claude Code, Copilot or Cursor. */
export function describeRule(
  markdown: Markdown,
  entry: Entry<"rule" | "path-guidance">,
  name: string,
): MarkdownDescription {
  const paths = entry.paths ?? readGlobs(markdown);
  assertRuleHasText(markdown);
  const alwaysApply = getField(markdown, "alwaysApply");
  if (paths.length === 0 && alwaysApply !== true) assertNoUnknownScope(markdown);
  const isUniversal = paths.length === 0 || (paths.some(matchesAll) && !paths.some((glob) => glob.startsWith("!")));
  const common = { name, chars: markdown.body.length, when: getProfileConditions(markdown) };
  if (paths.length === 0 && alwaysApply !== true && isOnRequest(markdown)) {
    const description = getField(markdown, "description");
    return { ...common, kind: "rule", manual: true, ...(typeof description === "string" && { description }) };
  }
  const { scope } = entry;
  const hasGlobs = entry.paths || !(isUniversal || alwaysApply === true);
  if (!hasGlobs && !scope) return { ...common, kind: "rule", manual: false };
  const when = [...common.when, ...(entry.filterByLanguage ? getLanguageConditions(paths) : [])];
  // A list of only exclusions would otherwise match everything outside `scope` too.
  const globs = hasGlobs ? [...(scope && paths.every((glob) => glob.startsWith("!")) ? ["**"] : []), ...paths] : ["**"];
  return {
    ...common,
    kind: "path-guidance",
    paths: scope ? globs.map((glob) => prefixGlob(glob, scope)) : globs,
    when,
  };
}

/** A rule replaces the packaged one of its name. Two teams' rules of one name are different rules. */
export const claimRuleName = ({ name }: { name: string }): NameClaim => ({
  namespace: "rule",
  name,
  replaces: (holder) => holder.origin === "packaged",
});
