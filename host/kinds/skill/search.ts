import type { Runtime } from "../../runtime/runtime.ts";
import { formatContentEntry, type SearchEntry, type SkillSource } from "../../runtime/search/entries.ts";
import { getSearchWeights } from "../../runtime/search/query-weights.ts";
import { SkillRanker } from "../../runtime/search/skill-ranker.ts";
import { prepareReadableFile, type Skill } from "../../runtime/skill-files.ts";

const rankers = new WeakMap<Skill[], SkillRanker>();

/** Returns the ranker that a session's search and hints share. */
export const getSkillRanker = (skills: Skill[], { workspace }: Runtime): SkillRanker =>
  rankers.getOrInsertComputed(skills, () => new SkillRanker(skills, workspace.config));

/** Returns the text of `skill` in a search result or hint, or `undefined` if it has become unavailable. */
export function formatSkill(skill: Skill, runtime: Runtime): string | undefined {
  const { name, description } = skill.capability;
  const file = prepareReadableFile(skill, runtime);
  return file && formatContentEntry(`Skill ${name}`, description, `Read ${file}`);
}

export function createSkillSource(skills: Skill[], runtime: Runtime): SkillSource {
  const entries = new Map<Skill, SearchEntry>();
  for (const skill of skills) {
    const { name, description, plugin: group } = skill.capability;
    entries.set(skill, { name, description, group, format: () => formatSkill(skill, runtime) });
  }
  return {
    entries: [...entries.values()],
    rank: (query) =>
      getSkillRanker(skills, runtime)
        .rank(getSearchWeights(query))
        .matches.map(({ document, score }) => ({ document: entries.get(document) as SearchEntry, score })),
  };
}
