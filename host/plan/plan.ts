import type { Exposure, KindName } from "../../manifest/types.ts";
import type { Problem } from "../base/problems.ts";
import type { Config } from "../config/config.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import type { ConsentRequestStatus, WithheldSetting } from "./consent.ts";
import { assignContextCost } from "./context-cost.ts";
import { decideCapabilities } from "./decide.ts";
import type { Facts } from "./facts.ts";
import type { GetPlanKind } from "./kind.ts";
import { resolveNameConflicts } from "./name-conflicts.ts";
import { findProfileProblems } from "./profile-problems.ts";
import { buildCatalog, type ProfileCatalog, type ProfileSelection, selectProfiles } from "./profiles.ts";
import { enforceRequiredOptions } from "./required-options.ts";
import { createSettingFinder, findSettingProblems } from "./settings.ts";
import type { SkillIndex } from "./skill-index.ts";
import { findMisspelledTools } from "./tool-name-problems.ts";

export interface Decision {
  active: boolean;
  reason: string;
  /** Whether `unless.tools` deactivated it because another extension has the tool. The user is notified once. */
  yieldsToTool?: boolean;
  /** Whether a setting deactivated it. */
  isDisabled?: boolean;
}

export interface PlannedCapability<Kind extends KindName = KindName> extends Decision {
  capability: Capability<Kind>;
  plugin: Plugin;
  options: Record<string, unknown>;
  /** How the model reaches its tools, for the kinds that have any. */
  exposure?: Exposure;
  /** The consent request that covers its execution. */
  consent?: ConsentRequestStatus;
  withheldSettings: WithheldSetting[];
  /** The characters that it adds to each model request. */
  contextChars: number;
}

export interface Plan {
  capabilities: PlannedCapability[];
  profiles: ProfileSelection;
  consent: ConsentRequestStatus[];
  problems: Problem[];
  contextChars: number;
  /** Whether the model can find some skill, agent or rule only by a search. */
  needsSearch: boolean;
  /** The index of all active skills, for a model that has `cratis_tools`. */
  skillIndex: SkillIndex;
  skillProfiles: PlanContext["skills"];
}

/** The inputs that a kind can read during planning. */
export interface PlanContext {
  config: Config;
  facts: Facts;
  catalog: ProfileCatalog;
  profiles: ProfileSelection;
  /** Maps each skill that any profile lists to the first resolved profile that lists it, or to `undefined`. */
  skills: Map<string, string | undefined>;
}

function mapSkillsToProfiles(catalog: ProfileCatalog, { resolved }: ProfileSelection): PlanContext["skills"] {
  const profileBySkill: PlanContext["skills"] = new Map();
  for (const { availableTargets = [] } of catalog.values()) {
    for (const name of availableTargets) profileBySkill.set(name, undefined);
  }
  // The first resolved profile is set last, and so takes precedence.
  for (const id of resolved.toReversed()) {
    for (const name of catalog.get(id)?.availableTargets ?? []) profileBySkill.set(name, id);
  }
  return profileBySkill;
}

/** Computes each capability's state, reason and cost. Imports no capability module and has no side effects. */
export function createPlan(config: Config, plugins: Plugin[], facts: Facts, getKind: GetPlanKind): Plan {
  const catalog = buildCatalog(plugins);
  const profiles = selectProfiles(config, catalog);
  const context: PlanContext = { config, facts, catalog, profiles, skills: mapSkillsToProfiles(catalog, profiles) };
  const findSettings = createSettingFinder(config.settings, getKind);

  const { decisions, consent } = decideCapabilities(plugins, findSettings, context, getKind);
  const enforced = enforceRequiredOptions(decisions, config, getKind);
  const nameProblems = resolveNameConflicts(enforced.decisions, context, getKind);
  const cost = assignContextCost(enforced.decisions, context, getKind);

  const problems = [
    ...config.problems,
    ...plugins.flatMap((plugin) => plugin.problems),
    ...findProfileProblems(config, plugins, catalog),
    ...findSettingProblems(config.settings, plugins, findSettings, getKind),
    ...findMisspelledTools(decisions, facts),
    ...enforced.problems,
    ...nameProblems,
  ];
  return { ...cost, capabilities: enforced.decisions, profiles, consent, problems };
}
