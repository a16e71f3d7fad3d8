import { appendToSystemPrompt } from "../../pi/adapter.ts";
import { getPiSkillFiles } from "../../pi/skills.ts";
import { createSkillIndex, getSkillIndexChars, isIndexedSkill, type SkillIndex } from "../../plan/skill-index.ts";
import { toolboxName } from "../../plan/toolbox-declaration.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { prepareReadableFile, type Skill } from "../../runtime/skill-files.ts";
import type { Activation } from "../kind.ts";

const readerTools = ["read", "bash", "powershell"];

/** Several entries activate skills, and a session has one index. */
const skillsByRuntime = new WeakMap<Runtime, Skill[]>();

/** Omits the skills that the model must not invoke, and those that a skill of Pi's own replaces. */
function selectListedSkills(skills: Skill[], { pi }: Activation): Skill[] {
  const piSkills = getPiSkillFiles(pi);
  return skills.filter(
    ({ capability: { listed, name }, exposure }) => listed && (exposure === "direct" || !piSkills.has(name)),
  );
}

/** Returns `undefined` if the model has no tool that reads a skill. */
function prepareIndex(skills: Skill[], activation: Activation): SkillIndex | undefined {
  const { pi, runtime } = activation;
  const { config, plan } = runtime.workspace;
  const tools = pi.getActiveTools();
  if (!readerTools.some((name) => tools.includes(name))) return undefined;
  const canSearch = tools.includes(toolboxName);
  // `skills` is a subset of those that the plan has indexed.
  const index =
    canSearch && skills.length === plan.skillIndex.skillCount
      ? plan.skillIndex
      : createSkillIndex(skills, plan.skillProfiles, {
          maxChars: getSkillIndexChars(plan.capabilities),
          locations: config,
          canSearch,
        });
  // The path of a copy that could not be written has no file, or an outdated one.
  const readable = skills.filter((skill) => !index.lines.has(skill.capability) || prepareReadableFile(skill, runtime));
  return readable.length === skills.length ? index : prepareIndex(readable, activation);
}

function registerListing(skills: Skill[], activation: Activation): void {
  const { pi, runtime, toolbox } = activation;
  // Created once, after other extensions have added their skills: identical bytes preserve the provider's prompt cache.
  let listing: { listed: Skill[]; index: SkillIndex | undefined } | undefined;
  toolbox.loadSkills = async () =>
    (await import("./search.ts")).createSkillSource(listing?.listed ?? selectListedSkills(skills, activation), runtime);

  pi.on("before_agent_start", async (event, ctx) => {
    if (!listing) {
      const listed = selectListedSkills(skills, activation);
      listing = { listed, index: prepareIndex(listed.filter(isIndexedSkill), activation) };
    }
    const { listed, index } = listing;
    if (!index) return undefined;
    const result = index.text ? appendToSystemPrompt(event, index.text) : undefined;
    if (index.undescribedCount === 0 || !("prompt" in event)) return result;
    const { createHintMessage } = await import("./prompt-hints.ts");
    return { ...result, message: createHintMessage(event.prompt, listed, index, ctx, runtime) };
  });
}

/** Adds `active` to the session's skill index, search and prompt hints. */
export function addToListing(active: Skill[], activation: Activation): void {
  const skills = skillsByRuntime.getOrInsertComputed(activation.runtime, () => {
    const sessionSkills: Skill[] = [];
    registerListing(sessionSkills, activation);
    return sessionSkills;
  });
  for (const skill of active) skills.push(skill);
}
