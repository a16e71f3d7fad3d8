import { builtInTools, type McpServers, nameMatcher, translateDeniedTools, translateToolName } from "@cratis/pi";
import type { Agent } from "./agents.ts";

/** The tools of a child, under Pi's names. */
export interface ToolSelection {
  /** Whether `requested` replaces the tools of a new session, instead of adding to them. */
  isAllowlist: boolean;
  requested: string[];
  denied: string[];
  /** The names in the agent's file that give no tool, and the tools that are withheld because of a partial denial. */
  unavailable: string[];
}

type AgentTools = Pick<Agent, "tools" | "addedTools" | "deniedTools">;

const shells = ["bash", "powershell"];

function resolveDenied({ tools, addedTools, deniedTools }: AgentTools, servers: McpServers): string[] {
  const denied = translateDeniedTools(deniedTools, servers);
  // `cratis_tools` could call a denied on-demand tool, and one shell can start the other.
  if (denied.some((name) => ![...builtInTools, "subagent"].includes(name))) denied.push("cratis_tools");
  if (denied.includes("bash")) denied.push("powershell");
  // Another agent could do what this one may not.
  const mayDelegate = addedTools.some((name) => translateToolName(name, servers)?.includes("subagent"));
  if (!tools && denied.length > 0 && !mayDelegate) denied.push("subagent");
  return denied;
}

/** `activeTools` are the parent's. Where they have PowerShell in place of bash, so has the agent. */
export function selectTools(agent: AgentTools, servers: McpServers, activeTools: string[]): ToolSelection {
  const denied = resolveDenied(agent, servers);
  const isDenied = (name: string): boolean =>
    denied.some((deniedName) => nameMatcher([deniedName])(name) || nameMatcher([name])(deniedName));
  const shell = shells.find((name) => activeTools.includes(name)) ?? "bash";
  const names = agent.tools ?? agent.addedTools;
  const requested = names
    .flatMap((name) => translateToolName(name, servers) ?? [])
    .map((name) => (name === "bash" ? shell : name));
  return {
    isAllowlist: agent.tools !== undefined,
    requested: [...new Set(requested)].filter((name) => !isDenied(name)),
    denied,
    unavailable: [
      ...names.filter((name) => !translateToolName(name, servers)),
      ...agent.deniedTools
        .filter((name) => name.includes("("))
        .map((name) => `${name.replace(/\(.*/s, "")} (all of it, because the file denies ${name})`),
      ...requested.filter((name) => name.endsWith("*") && isDenied(name)),
    ],
  };
}
