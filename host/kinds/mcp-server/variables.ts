import { createOptionPlaceholders } from "../../base/options.ts";
import { createPlaceholders } from "../../base/plugin-data.ts";
import type { Redactor } from "../../base/redactor.ts";
import { expandPlaceholders, expandVariables, listVariables, type Placeholders } from "../../base/variables.ts";
import type { Locations } from "../../config/locations.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Capability } from "../../plugins/capability.ts";
import { createOptionRedactor } from "../../runtime/redact-errors.ts";

type Server = Capability<"mcp-server"> & { optionPlaceholders?: Placeholders };

/** Returns the entry with the values for its `${pluginOption_NAME}` placeholders. */
export const bindOptions = ({ capability, options }: PlannedCapability<"mcp-server">): Server => ({
  ...capability,
  optionPlaceholders: createOptionPlaceholders(capability, options),
});

/** Returns a redactor for the variables that the entry reads, and for its options that are secret or name a variable. */
export const createRedactor = (planned: PlannedCapability<"mcp-server">): Redactor =>
  createOptionRedactor(planned, listServerVariables(planned.capability));

/** Returns the names of the environment variables that the entry reads. */
export function listServerVariables(server: Server): string[] {
  const { command = "", args = [], cwd = "", env = {}, url = "", headers = {}, oauth = {}, variables } = server;
  if (variables === "none") return [];
  const { clientId = "", clientSecret = "" } = oauth;
  const values = [url, clientId, clientSecret, ...Object.values(env), ...Object.values(headers)];
  return listVariables(...values, ...(variables === "all" ? [command, cwd, ...args] : []));
}

/** `key` names the entry's key in the error for an unset variable. */
interface Expander {
  /** Expands `command`, an item of `args`, or `cwd`. */
  expandArgument(text: string, key: string): string;
  expandValue(text: string, key: string): string;
  expandRecord(record: Record<string, string> | undefined, key: string): Record<string, string>;
}

export function createExpander(server: Server, locations: Locations): Expander {
  const placeholders = { ...createPlaceholders(server, locations), ...server.optionPlaceholders };
  const expandText = (text: string, key: string, readsEnvironment: boolean): string =>
    readsEnvironment
      ? expandVariables(text, { subject: `"${key}" of ${server.id}`, placeholders })
      : expandPlaceholders(text, placeholders);
  const expandValue = (text: string, key: string): string => expandText(text, key, server.variables !== "none");
  return {
    expandArgument: (text, key) => expandText(text, key, server.variables === "all"),
    expandValue,
    expandRecord: (record = {}, key) =>
      Object.fromEntries(Object.entries(record).map(([name, text]) => [name, expandValue(text, `${key}.${name}`)])),
  };
}
