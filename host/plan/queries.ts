import type { KindName } from "../../manifest/types.ts";
import type { Capability } from "../plugins/capability.ts";
import type { Plan } from "./plan.ts";

export const listActiveCapabilities = <Kind extends KindName>({ capabilities }: Plan, kind: Kind): Capability<Kind>[] =>
  capabilities
    .filter(({ active, capability }) => active && capability.kind === kind)
    .map(({ capability }) => capability) as Capability<Kind>[];

const isAgentEffect = (effect: string): boolean => effect.startsWith("agent ");

/** Moves agents to the end, so that hundreds of them do not bury the few effects that run a program. */
export const sortEffects = (effects: string[]): string[] =>
  effects.toSorted((a, b) => Number(isAgentEffect(a)) - Number(isAgentEffect(b)));

/** Returns the effects of the consent requests that are not granted. */
export const listPendingEffects = ({ consent }: Plan): string[] =>
  sortEffects(consent.filter(({ granted }) => !granted).flatMap(({ effects }) => effects));
