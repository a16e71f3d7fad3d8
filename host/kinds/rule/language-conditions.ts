import ruleConditions from "../../../manifest/rule-conditions.json" with { type: "json" };
import type { Condition } from "../../../manifest/types.ts";

/** Expands `*.{ts,tsx}` to `*.ts` and `*.tsx`. */
function expandTrailingBraces(glob: string): string[] {
  const openIndex = glob.endsWith("}") ? glob.lastIndexOf("{") : -1;
  if (openIndex < 0) return [glob];
  return glob
    .slice(openIndex + 1, -1)
    .split(",")
    .map((suffix) => glob.slice(0, openIndex) + suffix);
}

/** Requires one of the languages that the extensions in `globs` imply, unless one extension is language-neutral. */
export function getLanguageConditions(globs: string[]): Condition[][] {
  const { languageConditions, languageNeutralExtensions } = ruleConditions;
  const expanded = globs.flatMap(expandTrailingBraces);
  if (languageNeutralExtensions.some((extension) => expanded.some((glob) => glob.endsWith(extension)))) return [];
  const conditions = languageConditions.flatMap(({ globPattern, anyOf }): Condition[] =>
    expanded.some((glob) => new RegExp(globPattern).test(glob)) ? anyOf : [],
  );
  return conditions.length > 0 ? [conditions] : [];
}
