import { validateSchema } from "./schema.ts";
import { expandVariables, listVariables, optionPrefix, type Placeholders } from "./variables.ts";

interface OptionOwner {
  plugin: string;
  /** The schema of each option. */
  options: Record<string, object>;
}

function expandOption({ plugin, options }: OptionOwner, name: string, text: string): string {
  const subject = `the option "${name}" of ${plugin}`;
  const value = expandVariables(text, { subject });
  const [error] = validateSchema(options[name] ?? {}, value);
  if (!error) return value;
  const cause = error.cause.replace("The root value", "it");
  throw new Error(
    `With its variables expanded, ${subject} is invalid: ${cause} Correct ${listVariables(text).join(", ")}.`,
  );
}

/** Returns `values` with each string expanded when it is read, so an unset variable fails only the code that needs it. */
export function expandOptions(owner: OptionOwner, values: Record<string, unknown>): Record<string, unknown> {
  const options = { ...values };
  for (const [name, value] of Object.entries(values)) {
    if (typeof value === "string" && value.includes("$"))
      Object.defineProperty(options, name, { get: () => expandOption(owner, name, value) });
  }
  return options;
}

/** Returns `${pluginOption_NAME}` for each declared option. Expanding one that has no value throws. */
export function createOptionPlaceholders(owner: OptionOwner, plannedValues: Record<string, unknown>): Placeholders {
  const { plugin, options: declared } = owner;
  const values = expandOptions(owner, plannedValues);
  const getValue = (name: string): string => {
    if (values[name] !== undefined) return String(values[name]);
    throw new Error(`The option "${name}" is not set. Set it for "${plugin}" under "capabilities" in ai.json.`);
  };
  return Object.fromEntries(Object.keys(declared).map((name) => [optionPrefix + name, () => getValue(name)]));
}
