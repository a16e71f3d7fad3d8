import { join } from "node:path";
import type { Problem } from "../base/problems.ts";
import type { Config } from "../config/config.ts";
import { aiJsonPath } from "../config/locations.ts";
import { failGuard, isBlockingGuard } from "../plugins/guard-failure.ts";
import type { GetPlanKind } from "./kind.ts";
import type { PlannedCapability } from "./plan.ts";

/** Deactivates each capability that would run without one of its `required` options. A guard fails instead. */
export function enforceRequiredOptions(
  decisions: PlannedCapability[],
  { projectRoot }: Config,
  getKind: GetPlanKind,
): { decisions: PlannedCapability[]; problems: Problem[] } {
  const problemByOption = new Map<string, Problem>();
  const enforced = decisions.map((decision): PlannedCapability => {
    const { capability, plugin, options, active, consent, withheldSettings } = decision;
    const name = capability.requiredOptions?.find((required) => options[required] === undefined);
    // Report it before consent is granted too, so that `validate` finds it in CI.
    if (name === undefined || !(active || consent) || !getKind(capability).describeExecution?.(capability))
      return decision;
    const key = plugin.requiredOptions?.includes(name) ? plugin.name : capability.id;
    const isWithheld = withheldSettings.some((setting) => setting.name === name);
    const problem: Problem = {
      code: isWithheld ? "needs-consent" : "invalid-value",
      file: join(projectRoot, aiJsonPath),
      cause: `${key} requires the option "${name}", which ${isWithheld ? "needs your consent" : "has no valid value"}.`,
      fix: isWithheld ? "Run /cratis trust." : `Set it under "capabilities": { "${key}": { "${name}": … } }.`,
    };
    if (!isWithheld) problemByOption.set(`${key} ${name}`, problem);
    if (!active) return decision;
    if (isBlockingGuard(capability)) return { ...decision, capability: failGuard(capability, problem) };
    return { ...decision, active: false, reason: `its required option "${name}" has no value` };
  });
  return { decisions: enforced, problems: [...problemByOption.values()] };
}
