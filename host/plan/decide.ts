import type { Exposure } from "../../manifest/types.ts";
import type { Setting } from "../config/config.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import { createConditionEvaluator, joinReasons } from "./conditions.ts";
import { ConsentGate, type ConsentRequestStatus, type FilteredSettings } from "./consent.ts";
import type { GetPlanKind } from "./kind.ts";
import type { Decision, PlanContext, PlannedCapability } from "./plan.ts";
import { resolveOptions, type SettingFinder } from "./settings.ts";

type Decide = (capability: Capability, plugin: Plugin, settings: Setting[]) => Decision;

const defaultDecision: Decision = { active: true, reason: "on by default" };

const createInactiveDecision = (reason: string): Decision => ({ active: false, reason });

const isFromProject = ({ origin }: Setting): boolean => origin === "project";

/** Returns a function that applies `enabled`, `when` and `unless`. It does not consider consent. */
function createDecider(context: PlanContext, getKind: GetPlanKind): Decide {
  const evaluate = createConditionEvaluator(context);

  const decideByConditions = (capability: Capability, plugin: Plugin): Decision => {
    const kindResults = getKind(capability).evaluateConditions?.(capability, plugin, context) ?? [];
    const results = capability.when.map(evaluate).concat(kindResults);
    if (results.length === 0) return defaultDecision;
    const failed = results.find(({ isSatisfied }) => !isSatisfied);
    if (failed) return createInactiveDecision(failed.reason);
    return { active: true, reason: joinReasons(results, "; ") || defaultDecision.reason };
  };

  return (capability, plugin, settings) => {
    const override = settings.findLast(({ values }) => "enabled" in values);
    const source =
      override && `"${override.key}" in ${override.origin === "project" ? "ai.json" : "your personal ai.json"}`;
    if (override?.values.enabled === false)
      return { ...createInactiveDecision(`disabled by ${source}`), isDisabled: true };
    const decision = override
      ? { active: true, reason: `enabled by ${source}` }
      : decideByConditions(capability, plugin);
    if (!decision.active || capability.unless.length === 0) return decision;

    const unless = evaluate(capability.unless);
    const toolConditions = capability.unless.filter(({ tools }) => tools);
    if (unless.isSatisfied) {
      const reason = `disabled by its "unless" condition: ${unless.reason}`;
      return { active: false, reason, yieldsToTool: evaluate(toolConditions).isSatisfied };
    }
    const needsPi = toolConditions.length > 0 && !context.facts.pi;
    return needsPi ? { ...decision, reason: `${decision.reason} (${evaluate(toolConditions).reason})` } : decision;
  };
}

/** Decides each capability's state independently of the others, and returns the consent requests that this made. */
export function decideCapabilities(
  plugins: Plugin[],
  findSettings: SettingFinder,
  context: PlanContext,
  getKind: GetPlanKind,
): { decisions: PlannedCapability[]; consent: ConsentRequestStatus[] } {
  const decide = createDecider(context, getKind);
  const gate = new ConsentGate(context.config, context.facts, getKind);

  const getPermittedSettings = (capability: Capability, plugin: Plugin): FilteredSettings => {
    const settings = findSettings(capability);
    if (!settings.some(isFromProject)) return { settings, withheldSettings: [] };
    const personalSettings = settings.filter((setting) => !isFromProject(setting));
    const isActiveWithoutProject = decide(capability, plugin, personalSettings).active;
    // Skip the consent request if the capability is inactive both with and without the project's settings.
    if (!isActiveWithoutProject && !decide(capability, plugin, settings).active)
      return { settings, withheldSettings: [] };
    return gate.filterSettings(settings, capability, isActiveWithoutProject);
  };

  const decideCapability = (capability: Capability, plugin: Plugin): PlannedCapability => {
    const { settings, withheldSettings } = getPermittedSettings(capability, plugin);
    const decision = decide(capability, plugin, settings);
    const consent = decision.active ? gate.requestExecution(capability, plugin) : undefined;
    if (decision.active) gate.requestFiles(capability);
    const requested = settings.findLast(({ values }) => "exposure" in values)?.values.exposure as Exposure | undefined;
    const { active, reason, yieldsToTool, isDisabled } =
      consent?.granted === false ? createInactiveDecision("needs your consent") : decision;
    // V8 builds a literal without a spread several times faster, and this runs for each capability at each start.
    return {
      active,
      reason,
      yieldsToTool,
      isDisabled,
      capability,
      plugin,
      consent,
      withheldSettings,
      options: resolveOptions(capability, settings),
      exposure: getKind(capability).resolveExposure?.(capability, requested, context),
      contextChars: 0,
    };
  };

  const decisions = plugins.flatMap((plugin) =>
    plugin.capabilities.map((capability) => decideCapability(capability, plugin)),
  );
  return { decisions, consent: gate.requests };
}
