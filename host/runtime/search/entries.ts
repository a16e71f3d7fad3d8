import { toSingleLine } from "../../base/format.ts";
import { writeTemporaryFile } from "../../base/size-limit.ts";
import type { HostedTool, ToolGroup } from "../../pi/tool.ts";
import type { Plan } from "../../plan/plan.ts";
import { listActiveCapabilities } from "../../plan/queries.ts";
import { isRequestableRule } from "../../plan/requestable-rule.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { Match, SearchDocument } from "./rank.ts";

/** Something that a search can find. */
export interface SearchEntry extends SearchDocument {
  /** Returns its text in a result, or `undefined` if it has become unavailable. */
  format(): string | undefined | Promise<string>;
  toolGroup?: ToolGroup;
}

/** The skills that a search can find. They have their own ranking, which includes their bodies. */
export interface SkillSource {
  entries: SearchEntry[];
  rank(query: string): Match<SearchEntry>[];
}

const maxDescriptionChars = 500;
const maxDeclarationChars = 4_000;

export const formatContentEntry = (label: string, description: string, action: string): string =>
  `${label}: ${toSingleLine(description, maxDescriptionChars)}\n${action}`;

async function formatTool({ name, description, parameters }: HostedTool): Promise<string> {
  const text = `${name}: ${description}\nParameters: ${JSON.stringify(parameters)}`;
  if (text.length <= maxDeclarationChars) return text;
  const file = await writeTemporaryFile(`${description}\n\n${JSON.stringify(parameters, null, 1)}`, "txt");
  return formatContentEntry(name, description, `Before you call it, read its description and parameters in ${file}`);
}

export const createToolEntry = (tool: HostedTool, toolGroup: ToolGroup): SearchEntry => ({
  name: tool.name,
  description: tool.description,
  group: toolGroup.name,
  toolGroup,
  format: () => formatTool(tool),
});

export const listAgentEntries = (plan: Plan): SearchEntry[] =>
  listActiveCapabilities(plan, "agent").map(({ name, description, plugin: group }) => {
    const format = () => formatContentEntry(`Agent ${name}`, description, "Give it a task with the subagent tool.");
    return { name, description, group, format };
  });

export const listRuleEntries = ({ capabilities }: Plan): SearchEntry[] =>
  capabilities.filter(isRequestableRule).map(({ capability }) => {
    const { name, description = "", plugin: group, file } = capability as Capability<"rule">;
    return { name, description, group, format: () => formatContentEntry(`Rule ${name}`, description, `Read ${file}`) };
  });

/** Returns the inactive tools, servers, skills and agents, each with its reason and the command that activates it. */
export const listInactiveEntries = ({ capabilities }: Plan): SearchEntry[] =>
  capabilities.flatMap(({ active, capability, plugin, reason, consent }) => {
    const { id, kind, localId } = capability;
    if (active || !["tool", "mcp-server", "skill", "agent"].includes(kind) || reason.startsWith("replaced by"))
      return [];
    // A plugin's own condition deactivates all of its tools, and one of them alone is of little use.
    const key = kind === "tool" && plugin.when.length > 0 ? plugin.name : id;
    const command = consent?.granted === false ? "/cratis trust" : `/cratis enable ${key}`;
    return {
      name: "name" in capability && capability.name ? capability.name : localId,
      description: ("description" in capability && capability.description) || "",
      group: plugin.name,
      format: () => `Inactive ${kind} ${key}: ${toSingleLine(reason, 200)}. The user can activate it with: ${command}`,
    };
  });
