import type { BeforeAgentStartEventResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getEntriesSinceCompaction } from "../../pi/adapter.ts";
import { isIndexedSkill, type SkillIndex } from "../../plan/skill-index.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { getEvidenceWeights, getSearchWeights } from "../../runtime/search/query-weights.ts";
import type { SkillRanker } from "../../runtime/search/skill-ranker.ts";
import type { Skill } from "../../runtime/skill-files.ts";
import { formatSkill, getSkillRanker } from "./search.ts";

const customType = "cratis-skill-hints";
const maxHints = 5;
const maxPromptChars = 1_000;
const minRelativeScore = 0.3;
const topicalityWeight = 4;
const termCountWeight = 2;
/** Up to this number, more terms make a task likelier than a short reply. Above it, they match something by chance. */
const typicalTermCount = 8;

/** Among few skills, an ordinary word is as rare as a technical one, so a prompt needs more evidence. */
const getMinEvidence = (skillCount: number): number => 5 + 0.5 * Math.log(Math.max(1, 250 / skillCount));

/** Returns a measure of how likely it is that `prompt` needs a skill. */
function computeEvidence(ranker: SkillRanker, prompt: string): number {
  const weights = getEvidenceWeights(prompt);
  const { matches, topicality } = ranker.rank(weights);
  const totalWeight = weights.values().reduce((sum, weight) => sum + weight, 0);
  const lengthBonus = termCountWeight * Math.log(1 + Math.min(totalWeight, typicalTermCount));
  const sum = (matches[0]?.score ?? 0) + topicalityWeight * topicality + lengthBonus;
  return sum / Math.max(1, weights.size / typicalTermCount);
}

/** Returns the skills that `prompt` is about, best first. docs/context.md has the thresholds' evaluation. */
export function selectHints(ranker: SkillRanker, prompt: string): Skill[] {
  // A message such as "[clax] 1 comment sent to you" names its skill, and its fixed text matches others by chance.
  const tagged =
    prompt[0] === "[" && ranker.skills.find(({ capability }) => prompt.startsWith(`[${capability.name}] `));
  if (tagged) return [tagged];
  const text = prompt.slice(0, maxPromptChars);
  if (computeEvidence(ranker, text) < getMinEvidence(ranker.skills.length)) return [];
  // A file name or a generic word is weak evidence that a skill is needed, but helps to select which.
  const { matches } = ranker.rank(getSearchWeights(text));
  const bestScore = matches[0]?.score ?? 0;
  return matches
    .slice(0, maxHints)
    .filter(({ score }) => score >= bestScore * minRelativeScore)
    .map(({ document }) => document);
}

/** Returns the names of the skills in the model's context that an earlier message has hinted. */
const listHintedNames = ({ sessionManager }: ExtensionContext): string[] =>
  getEntriesSinceCompaction(sessionManager).flatMap((entry) =>
    entry.type === "custom_message" && entry.customType === customType
      ? (entry.details as { names: string[] }).names
      : [],
  );

/** Returns the message that names the skills that match `prompt` and that `index` does not describe. */
export function createHintMessage(
  prompt: string,
  skills: Skill[],
  index: SkillIndex,
  ctx: ExtensionContext,
  runtime: Runtime,
): BeforeAgentStartEventResult["message"] {
  // The user has chosen a skill already.
  if (prompt.startsWith("<skill name=")) return undefined;
  // Described skills are ranked too, so that a task that they cover gets no weaker match instead.
  const matches = selectHints(getSkillRanker(skills, runtime), prompt);
  if (matches.length === 0) return undefined;
  const hintedNames = listHintedNames(ctx);
  const hints = matches.filter(
    (skill) =>
      isIndexedSkill(skill) &&
      !index.lines.get(skill.capability)?.isDescribed &&
      !hintedNames.includes(skill.capability.name),
  );
  const texts = hints.flatMap((skill) => formatSkill(skill, runtime) ?? []);
  if (texts.length === 0) return undefined;
  return {
    customType,
    content: ["[cratis-skills] These skills may apply to the request. Read only those that do.", ...texts].join("\n"),
    display: false,
    details: { names: hints.map(({ capability }) => capability.name) },
  };
}
