import type { GetPlanKind } from "./kind.ts";
import type { Plan, PlanContext, PlannedCapability } from "./plan.ts";
import { isRequestableRule } from "./requestable-rule.ts";
import { createSkillIndex, getSkillIndexChars, isIndexedSkill } from "./skill-index.ts";
import { countToolboxChars } from "./toolbox-declaration.ts";

/** The number of agents that a delegation tool lists. */
const maxListedAgents = 25;

/**
 * Sets `contextChars` of each of `decisions`, and returns the total. That includes `cratis_tools` and the parts of
 * the skill index that belong to no single skill.
 */
export function assignContextCost(
  decisions: PlannedCapability[],
  context: PlanContext,
  getKind: GetPlanKind,
): Pick<Plan, "contextChars" | "needsSearch" | "skillIndex" | "skillProfiles"> {
  const skills = context.facts.pi?.areSkillsDisabled ? [] : decisions.filter(isIndexedSkill);
  const indexOptions = { maxChars: getSkillIndexChars(decisions), locations: context.config, canSearch: true };
  const index = createSkillIndex(skills, context.skills, indexOptions);
  // A request is JSON, in which a line break and a quotation mark take two characters.
  let totalChars = JSON.stringify(index.text).length - 2;
  const active = decisions.filter((decision) => decision.active);
  for (const decision of active) {
    const ownChars = getKind(decision.capability).countContextChars?.(decision, context) ?? 0;
    totalChars += ownChars;
    decision.contextChars = ownChars + (index.lines.get(decision.capability)?.text.length ?? 0);
  }
  const groups = active
    .filter(({ exposure }) => exposure === "on-demand")
    .flatMap((planned) => getKind(planned.capability).summarizeGroup?.(planned) ?? []);
  const agentCount = active.filter(({ capability }) => capability.kind === "agent").length;
  const needsSearch = index.undescribedCount > 0 || agentCount > maxListedAgents || decisions.some(isRequestableRule);
  if (needsSearch || groups.length > 0) totalChars += countToolboxChars(groups);
  return { contextChars: totalChars, needsSearch, skillIndex: index, skillProfiles: context.skills };
}
