import { type Context, getPiSkillFiles, readText } from "@cratis/pi";
import type { Agent } from "./agents.ts";

type PromptContext = Pick<Context, "capabilities" | "textOf" | "mayRun" | "notify" | "piApi">;

/** Prefers a skill of the agent's own plugin, then any plugin's, then one that Pi has loaded itself. */
function findSkill(name: string, agent: Agent, context: PromptContext): { file: string; text: string } | undefined {
  const matches = context.capabilities("skill").filter((skill) => {
    const ownName = skill.unqualifiedName ?? skill.name;
    return [skill.name, ownName, `${skill.plugin}:${ownName}`].includes(name) && context.mayRun(skill);
  });
  const skill = matches.find(({ plugin }) => plugin === agent.plugin) ?? matches[0];
  if (skill) return { file: skill.file, text: context.textOf(skill) };
  const file = getPiSkillFiles(context.piApi).get(name);
  return file === undefined ? undefined : { file, text: readText(file) };
}

/** Returns the agent's body, followed by the text of each of its `skills`. */
export function buildPrompt(agent: Agent, context: PromptContext): string {
  const sections = agent.skills.flatMap((name) => {
    const skill = findSkill(name, agent, context);
    if (skill) return `<skill name="${name}" location="${skill.file}">\n${skill.text}\n</skill>`;
    context.notify(`Agent "${agent.name}" runs without the skill "${name}", which is not active.`, "warning");
    return [];
  });
  return [context.textOf(agent), ...sections].join("\n\n");
}
