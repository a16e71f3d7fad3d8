import { hashSha256 } from "../../base/hash.ts";
import { stripFrontMatter } from "../../base/normalize-front-matter.ts";
import { ignoreErrors } from "../../base/problems.ts";
import { readText } from "../../base/text.ts";
import { type Locations, resolveUserPath } from "../../config/locations.ts";
import { confineMarkdownFile } from "../markdown-body.ts";
import { hashSkillContent, type Skill } from "../skill-files.ts";
import { readBlocks, writeBlocks } from "./block-file.ts";
import { scoreDocuments } from "./full-text-score.ts";
import { buildIndexBlocks, loadIndexSlice } from "./inverted-index.ts";
import type { Match } from "./rank.ts";

export interface SkillRanking {
  /** Best first. The scores have about the scale of `rankDocuments`. */
  matches: Match<Skill>[];
  /**
   * The weighted sum, over the query's terms, of the fraction of the skills with that term that have it in their name or
   * description. It is high for a subject, such as "terraform", and low for a word that bodies only use in passing.
   */
  topicality: number;
}

/** Ranks one session's skills by their full text, from an index in the cache. */
export class SkillRanker {
  readonly skills: Skill[];
  readonly #locations: Locations;
  readonly #file: string;
  readonly #key: string;
  /** Set if this session built the index, so that an unwritable cache costs one build. */
  #blocks: string[] | undefined;

  constructor(skills: Skill[], locations: Locations) {
    this.skills = skills;
    this.#locations = locations;
    this.#file = resolveUserPath(locations, "cache", "skill-search", hashSha256(locations.projectRoot));
    // The plugin cache has validated `contentHash`. This chunk's URL contains the hash of its code.
    this.#key = hashSha256(
      import.meta.url + skills.map(({ capability: { id, name, contentHash } }) => `${id} ${name} ${contentHash}`),
    );
  }

  /** `weights` has the factor for each query term. */
  rank(weights: Map<string, number>): SkillRanking {
    if (weights.size === 0 || this.skills.length === 0) return { matches: [], topicality: 0 };
    const slice = loadIndexSlice([...weights.keys()], (indexes) => this.#loadBlocks(indexes));
    const matches = scoreDocuments(slice, weights).map(({ document, score }) => ({
      document: this.skills[document] as Skill,
      score,
    }));
    let topicality = 0;
    for (const [term, { documentCount, summaryCount }] of slice.entries)
      topicality += ((weights.get(term) as number) * summaryCount) / (documentCount + 1);
    return { matches, topicality };
  }

  #loadBlocks(indexes: number[]): string[] {
    const stored = !this.#blocks && readBlocks(this.#file, this.#key, indexes);
    if (stored) return stored;
    this.#blocks ??= this.#buildIndex();
    return indexes.map((index) => this.#blocks?.[index] as string);
  }

  #buildIndex(): string[] {
    let matchesKey = true;
    const blocks = buildIndexBlocks(
      this.skills.values().map(({ capability }) => {
        const { name, description, plugin: group } = capability;
        // Placeholders stay unexpanded: the cache must not contain the values of options.
        const body = ignoreErrors(() => stripFrontMatter(readText(confineMarkdownFile(capability, this.#locations))));
        matchesKey &&= body !== undefined && hashSkillContent(description, body) === capability.contentHash;
        return { name, description, group, body: body ?? "" };
      }),
    );
    // A file that was edited or deleted after planning may be restored, and would then have the same key.
    if (matchesKey) writeBlocks(this.#file, this.#key, blocks);
    return blocks;
  }
}
