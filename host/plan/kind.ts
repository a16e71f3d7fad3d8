import type { Exposure, KindName } from "../../manifest/types.ts";
import type { ToolGroupSummary } from "../pi/tool.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import type { ConditionResult } from "./conditions.ts";
import type { PlanContext, PlannedCapability } from "./plan.ts";

/** A name that only one active capability may have. */
export interface NameClaim {
  namespace: string;
  name: string;
  /**
   * Whether the capability replaces `holder`, which has lower precedence. If it returns false, both stay active.
   * Without this member, a conflict is a `duplicate-name` problem.
   */
  replaces?(holder: Capability): boolean;
  /** Returns the capability's name if another external plugin claims `name` too. Both then stay active. */
  qualify?(): string;
}

/** The members of a kind that planning uses, in call order. None has side effects. */
export interface PlanKind<Name extends KindName = KindName> {
  /** Returns the key under `mcpServers` in `ai.json` that configures the capability. */
  getServerId?(capability: Capability<Name>): string;
  /** Evaluates the kind's own conditions, which apply in addition to `when`. */
  evaluateConditions?(capability: Capability<Name>, plugin: Plugin, context: PlanContext): ConditionResult[];
  /** Describes what the capability runs, for the consent prompt. Returns `undefined` if it is only text. */
  describeExecution?(capability: Capability<Name>): string | undefined;
  /** Set if `describeExecution` never returns `undefined`, so that a start need not format the description. */
  alwaysExecutes?: true;
  /** Describes the effect of setting `name` to `value`, if a repository needs consent to set it. */
  describeSettingEffect?(capability: Capability<Name>, name: string, value: unknown): string | undefined;
  resolveExposure?(
    capability: Capability<Name>,
    requested: Exposure | undefined,
    context: PlanContext,
  ): Exposure | undefined;
  claimName?(capability: Capability<Name>): NameClaim;
  /** Returns the other Pi extension that has already registered the claimed name, if any. */
  findExternalOwner?(capability: Capability<Name>, context: PlanContext): string | undefined;
  countContextChars?(decision: PlannedCapability<Name>, context: PlanContext): number;
  /** Returns the capability's line in the description of `cratis_tools`, used while its exposure is `on-demand`. */
  summarizeGroup?(planned: PlannedCapability<Name>): ToolGroupSummary;
}

export type GetPlanKind = (capability: { kind: KindName }) => PlanKind;
