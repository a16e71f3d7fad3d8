import type { Problem } from "../base/problems.ts";
import type { Origin } from "../config/origin.ts";
import type { Capability } from "../plugins/capability.ts";
import type { GetPlanKind, NameClaim } from "./kind.ts";
import type { PlanContext, PlannedCapability } from "./plan.ts";

const precedence: Record<Origin, number> = { packaged: 0, personal: 1, project: 2 };

const deactivate = (decision: PlannedCapability, reason: string): void =>
  void Object.assign(decision, { active: false, reason });

interface Claimant {
  decision: PlannedCapability;
  claim: NameClaim;
  /** Equal for the claims of one name. */
  key: string;
}

function toClaimant(decision: PlannedCapability, getKind: GetPlanKind): Claimant | undefined {
  const claim = getKind(decision.capability).claimName?.(decision.capability);
  return claim && { decision, claim, key: `${claim.namespace} ${claim.name.toLowerCase()}` };
}

/**
 * Prefixes each name that several plugins give to content. A file in the user's or the project's own directory keeps its
 * name. A capability that waits for consent counts, so that consent renames nothing.
 */
function qualifySharedNames(claimants: Claimant[], getKind: GetPlanKind): void {
  const candidates = claimants.filter(
    ({ decision, claim }) => decision.capability.origin !== "packaged" && claim.qualify,
  );
  for (const group of Map.groupBy(candidates, ({ key }) => key).values()) {
    if (group.length === 1 || new Set(group.map(({ decision }) => decision.plugin)).size === 1) continue;
    for (const claimant of group.filter(({ decision }) => decision.plugin.origin !== "packaged")) {
      const { decision, claim } = claimant;
      const name = claim.qualify?.();
      decision.capability = { ...decision.capability, name, unqualifiedName: claim.name } as Capability;
      if (decision.active) decision.reason += `; named "${name}", because "${claim.name}" is not unique`;
      Object.assign(claimant, toClaimant(decision, getKind));
    }
  }
}

/**
 * Changes `decisions` to have at most one active capability for each claimed name. Content and servers replace those of
 * lower precedence. Tools and commands never replace, so that a repository cannot impersonate one that the user trusts.
 */
export function resolveNameConflicts(
  decisions: PlannedCapability[],
  context: PlanContext,
  getKind: GetPlanKind,
): Problem[] {
  const claimants = decisions
    .map((decision) => (decision.active || decision.consent ? toClaimant(decision, getKind) : undefined))
    .filter((claimant) => claimant !== undefined);
  qualifySharedNames(claimants, getKind);
  const problems: Problem[] = [];
  const holders = new Map<string, PlannedCapability>();
  const getPrecedence = ({ decision }: Claimant): number => precedence[decision.capability.origin];
  for (const { decision, claim, key } of claimants.sort((a, b) => getPrecedence(a) - getPrecedence(b))) {
    const { capability } = decision;
    // Report a conflict before consent is granted too, so that `validate` finds it in CI.
    if (!decision.active && claim.replaces) continue;
    const holder = holders.get(key);
    const externalOwner = getKind(capability).findExternalOwner?.(capability, context);
    const rejectClaim = (code: Problem["code"], owner: string, fix: string): void => {
      const reason = `${owner} already has the ${claim.namespace} name "${claim.name}"`;
      deactivate(decision, reason);
      problems.push({ code, file: capability.source, cause: `${capability.id} is off: ${reason}.`, fix });
    };
    if (externalOwner) {
      const fix = `Remove that extension, or set "${capability.id}": false under "capabilities" in ai.json.`;
      rejectClaim("tool-name-taken", externalOwner, fix);
    } else if (holder && !claim.replaces) {
      rejectClaim("duplicate-name", holder.capability.id, "Rename or disable one of them.");
    } else if (!holder || claim.replaces?.(holder.capability)) {
      if (holder) deactivate(holder, `replaced by ${capability.id}`);
      holders.set(key, decision);
    }
  }
  return problems;
}
