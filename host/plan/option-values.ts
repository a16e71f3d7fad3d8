import { hashSha256 } from "../base/hash.ts";
import { hasReferences, listVariables } from "../base/variables.ts";
import type { Capability } from "../plugins/capability.ts";

export const isWriteOnly = ({ options }: Capability, name: string): boolean =>
  (options[name] as { writeOnly?: unknown } | undefined)?.writeOnly === true;

/** Returns the option's value for a report or a prompt. */
export const formatOptionValue = (capability: Capability, name: string, value: unknown): string =>
  JSON.stringify(isWriteOnly(capability, name) ? "(hidden)" : value);

/** Returns a text that identifies the option's value in the consent store. */
export function getOptionValueKey(capability: Capability, name: string, value: unknown): string {
  const json = JSON.stringify(value);
  return isWriteOnly(capability, name) ? `sha256:${hashSha256(json)}` : json;
}

/** Returns what setting the option to `value` reads, or `undefined` if the value is literal. */
export function describeOptionVariables(capability: Capability, name: string, value: unknown): string | undefined {
  if (!Object.hasOwn(capability.options, name) || !hasReferences(value)) return undefined;
  return `reads from your environment: ${listVariables(value).join(", ") || "a reserved name"}`;
}

/** Returns one consent line for each option whose default names a variable. */
export const describeDefaultVariables = (capability: Capability): string[] =>
  Object.entries(capability.options).flatMap(([name, schema]) => {
    const variables = describeOptionVariables(capability, name, (schema as { default?: unknown }).default);
    return variables ? [`${capability.plugin}: the default of "${name}" ${variables}`] : [];
  });

/** A string that names a variable is validated at first use, when its value is known. */
export const getPlanningSchema = (schema: object, value: unknown): object =>
  hasReferences(value) && "type" in schema && schema.type === "string" ? { type: "string" } : schema;
