import type { Profile } from "../../manifest/types.ts";
import { nameMatcher } from "../base/globs.ts";
import type { Config } from "../config/config.ts";
import type { Plugin } from "../plugins/capability.ts";

export type ProfileCatalog = Map<string, Profile>;

export interface ProfileSelection {
  /** The ids in `ai.json`, in lower case. */
  listed: string[];
  /** The languages in `ai.json`, in lower case. */
  languages: string[];
  /** The listed profiles and what they compose; every profile when there is no `ai.json`. */
  resolved: string[];
  /** Returns `resolved` as it would be if the profiles that match `patterns` were removed from the catalog. */
  resolvedWithout(patterns: string[]): string[];
}

/** A later plugin's profile replaces an earlier one of the same id. */
export const buildCatalog = (plugins: Plugin[]): ProfileCatalog =>
  new Map(plugins.flatMap(({ profiles = [] }) => profiles).map((profile) => [profile.id.toLowerCase(), profile]));

function matchesLanguages({ languages: supported = [] }: Profile, languages: string[]): boolean {
  if (supported.length === 0 || languages.length === 0) return true;
  return supported.some((language) => ["language-agnostic", ...languages].includes(language.toLowerCase()));
}

/** Returns `listed` and, transitively, the composed profiles that match `languages`. Skips those that match `excluded`. */
export function resolveProfiles(
  catalog: ProfileCatalog,
  listed: string[],
  languages: string[],
  excluded: string[] = [],
): string[] {
  const isExcluded = nameMatcher(excluded);
  const resolved = new Set(listed.filter((id) => catalog.has(id) && !isExcluded(id)));
  // A set's iterator also visits the elements added during iteration.
  for (const id of resolved) {
    for (const composed of catalog.get(id)?.composes ?? []) {
      const profile = catalog.get(composed.toLowerCase());
      if (profile && matchesLanguages(profile, languages) && !isExcluded(composed))
        resolved.add(composed.toLowerCase());
    }
  }
  return [...resolved];
}

export function selectProfiles(config: Config, catalog: ProfileCatalog): ProfileSelection {
  const listed = config.profiles.map(({ text }) => text);
  const languages = config.languages.map(({ text }) => text);
  const roots = config.hasAiJson ? listed : [...catalog.keys()];
  const resolvedWithout = (patterns: string[]): string[] => resolveProfiles(catalog, roots, languages, patterns);
  return { listed, languages, resolved: resolvedWithout([]), resolvedWithout };
}
