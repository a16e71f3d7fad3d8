import ruleConditions from "../../../manifest/rule-conditions.json" with { type: "json" };
import type { Condition } from "../../../manifest/types.ts";
import { getOptionalList } from "../../base/front-matter.ts";
import type { Markdown } from "../../base/markdown.ts";
import { ProblemError } from "../../base/problems.ts";
import { findNearestMatch } from "../../base/suggest.ts";

const profileAliases = new Map(Object.entries(ruleConditions.profileAliases));

/** Throws for a misspelled alias, which would otherwise make the file unconditional. */
function resolveAlias(name: string, { file }: Markdown): string {
  const alias = name.includes("/") ? undefined : findNearestMatch(name, profileAliases.keys());
  if (!alias) return name;
  const id = profileAliases.get(name.toLowerCase());
  if (id) return id;
  const cause = `"profile" is the unknown profile "${name}", so the file is not loaded.`;
  throw new ProblemError({ code: "unknown-profile", file, line: 1, cause, fix: `Did you mean "${alias}"?` });
}

/**
 * Converts `profile` in front matter to a condition: that profile, or a descendant, must be resolved. Other tools use the
 * same key, so a value that neither resembles an alias nor is a profile id is ignored.
 */
export function getProfileConditions(markdown: Markdown): Condition[][] {
  const ids = (getOptionalList(markdown, "profile") ?? [])
    .map((name) => resolveAlias(name, markdown))
    .filter((id) => id.includes("/"));
  return ids.length > 0 ? [[{ profiles: ids.flatMap((id) => [id, `${id}/*`]) }]] : [];
}
