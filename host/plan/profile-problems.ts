import { nameMatcher } from "../base/globs.ts";
import { resolvePackagePath } from "../base/package-root.ts";
import type { Problem, SourceLocation } from "../base/problems.ts";
import { findNearestMatch, suggestCorrection } from "../base/suggest.ts";
import { normalizeName } from "../base/text.ts";
import type { Config } from "../config/config.ts";
import type { Plugin } from "../plugins/capability.ts";
import type { ProfileCatalog } from "./profiles.ts";

const createUnknownProfileProblem = (
  location: SourceLocation,
  subject: string,
  id: string,
  catalog: ProfileCatalog,
): Problem => ({
  ...location,
  code: "unknown-profile",
  cause: `${subject} the unknown profile "${id}".`,
  fix: suggestCorrection(
    id,
    catalog.keys(),
    `Remove the id; ${resolvePackagePath("docs/profiles.md")} lists the profiles.`,
  ),
});

/** A project may list these although no profile or rule is about them. */
const otherLanguages =
  "markdown react shell bash powershell python rust javascript ruby php swift scala dart c cpp c++ fsharp f# sql html css".split(
    " ",
  );

/** An unknown language selects nothing, and deactivates the rules of the language that was meant. */
function findMisspelledLanguages({ languages }: Config, catalog: ProfileCatalog): Problem[] {
  const known = new Set([...catalog.values()].flatMap(({ languages = [] }) => languages.map(normalizeName)));
  return languages.flatMap(({ text, at }): Problem[] => {
    if (known.has(text) || otherLanguages.includes(text)) return [];
    const nearest = findNearestMatch(text, known);
    const cause = `"languages" lists the unknown language "${text}".`;
    if (nearest) return [{ ...at(), code: "invalid-value", cause, fix: `Did you mean "${nearest}"?` }];
    const fix = `It selects no profile or rule. Remove it, or use one of: ${[...known].join(", ")}.`;
    return [{ ...at(), code: "questionable-setting", cause, fix }];
  });
}

/** A plugin may depend on a profile that only some projects define, so report only a probable misspelling. */
function findMisspelledConditions({ source, capabilities }: Plugin, catalog: ProfileCatalog): Problem[] {
  const references = capabilities
    .filter(({ when }) => when.length > 0)
    .flatMap(({ id, when }) =>
      when.flat().map(({ profiles = [], listedProfiles = profiles }) => ({ id, patterns: listedProfiles })),
    );
  if (references.length === 0) return [];
  const ids = [...catalog.keys()];
  return [...Map.groupBy(references, ({ patterns }) => patterns.join()).values()].flatMap(([first]) => {
    if (!first || ids.some(nameMatcher(first.patterns))) return [];
    const misspelled = first.patterns
      .map((pattern) => pattern.replace(/\/?\*$/, ""))
      .find((profile) => !catalog.has(profile) && findNearestMatch(profile, ids));
    return misspelled
      ? createUnknownProfileProblem({ file: source }, `The "when" condition of ${first.id} names`, misspelled, catalog)
      : [];
  });
}

const findUnknownComposedProfiles = ({ source, profiles = [] }: Plugin, catalog: ProfileCatalog): Problem[] =>
  profiles.flatMap(({ id, composes = [] }) =>
    composes
      .filter((composedId) => !catalog.has(composedId.toLowerCase()))
      .map((composedId) =>
        createUnknownProfileProblem({ file: source }, `The profile "${id}" composes`, composedId, catalog),
      ),
  );

/** Returns the problems of profile ids and languages that are referenced but are in no catalog. */
export const findProfileProblems = (config: Config, plugins: Plugin[], catalog: ProfileCatalog): Problem[] => [
  ...config.profiles.flatMap(({ text, at }) =>
    catalog.has(text) ? [] : createUnknownProfileProblem(at(), '"profiles" lists', text, catalog),
  ),
  ...findMisspelledLanguages(config, catalog),
  ...plugins.flatMap((plugin) => findUnknownComposedProfiles(plugin, catalog)),
  ...plugins.flatMap((plugin) => (plugin.origin === "packaged" ? [] : findMisspelledConditions(plugin, catalog))),
];
