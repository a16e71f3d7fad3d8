import { formatCommandLine } from "../../base/format.ts";
import { countDeclarationChars, type ToolGroup, type ToolGroupSummary } from "../../pi/tool.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { Activation, Kind } from "../kind.ts";
import { createInvalidValueErrors } from "../shared/invalid-value.ts";
import { describeModuleExecution } from "../shared/module-execution.ts";
import type { McpServer } from "./server.ts";
import { readCachedListing } from "./tool-cache.ts";
import { listServerVariables } from "./variables.ts";

type Server = Capability<"mcp-server">;

const hasPrefix = (name: string, { localId }: Server): boolean => name.startsWith(`${localId}_`);

/** Whether the allowlist entry `pattern`, in which `*` matches any text, can match a tool name of `server`. */
function canMatchTool(pattern: string, server: Server): boolean {
  const wildcardIndex = pattern.indexOf("*");
  return (
    hasPrefix(pattern, server) || (wildcardIndex >= 0 && server.localId.startsWith(pattern.slice(0, wildcardIndex)))
  );
}

/** Describes the command or URL. Omits the values of `env` and `headers`, which may be secrets. */
function describeTarget(server: Server): string {
  const { command = "", args = [], cwd, env = {}, url, headers = {} } = server;

  const names = Object.keys(url ? headers : env).join(", ");
  const variableNames = listServerVariables(server).join(", ");
  return [
    url ? `connects to ${url}` : `runs: ${formatCommandLine([command, ...args])}`,
    cwd && `in ${JSON.stringify(cwd)}`,
    names && `with the ${url ? "headers" : "variables"} ${names}`,
    variableNames && `and receives the environment variables ${variableNames}`,
  ]
    .filter(Boolean)
    .join(", ");
}

const describeEagerStart = (server: Server): string => `starts with every session, and ${describeTarget(server)}`;

const summarizeGroup = ({
  capability: { localId, description },
}: PlannedCapability<"mcp-server">): ToolGroupSummary => ({
  name: localId,
  summary: description ?? "an MCP server",
});

function createOnDemandGroup(planned: PlannedCapability<"mcp-server">, activation: Activation): ToolGroup {
  let server: McpServer | undefined;
  return {
    ...summarizeGroup(planned),
    ownsTool: (name) => hasPrefix(name, planned.capability),
    async listTools({ signal }, toolName) {
      server ??= (await import("./registry.ts")).getServer(planned, activation);
      return toolName ? server.listCurrentTools(signal) : server.listSearchableTools(signal);
    },
    takeInstructions: (maxChars) => server?.takeInstructions(maxChars),
  };
}

const commandKeys = ["args", "env", "cwd"] as const;
const urlKeys = ["headers", "transport", "oauth"] as const;

export const mcpServer: Kind<"mcp-server"> = {
  ownsTool: (capability, toolName) => hasPrefix(toolName, capability),

  validateEntry(entry) {
    const { command, url, oauth, variables } = entry;
    if ((command === undefined) === (url === undefined)) {
      return createInvalidValueErrors(
        [],
        'An MCP server requires either "command" or "url".',
        "Set exactly one of them.",
      );
    }
    const misplacedKey = (url ? commandKeys : urlKeys).find((key) => entry[key] !== undefined);
    if (misplacedKey) {
      const cause = `"${misplacedKey}" applies only to a "${url ? "command" : "url"}".`;
      return createInvalidValueErrors(
        [misplacedKey],
        cause,
        misplacedKey === "headers" ? 'Use "env" instead.' : "Remove it.",
      );
    }
    if (oauth?.clientSecret && !oauth.clientId)
      return createInvalidValueErrors(["oauth"], '"oauth.clientSecret" requires "oauth.clientId".', "Add it.");
    // A URL with variables is checked at first use.
    if (!url || (variables !== "none" && url.includes("${"))) return [];
    if (!URL.canParse(url)) return createInvalidValueErrors(["url"], `"${url}" is not a valid URL.`, 'Correct "url".');
    const { username, password } = new URL(url);
    return username || password
      ? createInvalidValueErrors(["url"], '"url" contains a username or password.', 'Move them to "headers".')
      : [];
  },

  evaluateConditions: (_server, _plugin, { facts: { pi } }) =>
    pi?.isMcpDisabled ? [{ isSatisfied: false, reason: "Pi runs with --no-mcp" }] : [],

  describeExecution: (server) =>
    [
      (server.exposure === "direct" ? describeEagerStart : describeTarget)(server),
      describeModuleExecution(server) ?? [],
    ]
      .flat()
      .join("; "),

  alwaysExecutes: true,

  describeSettingEffect: (server, name, value) =>
    name === "exposure" && value === "direct" ? describeEagerStart(server) : undefined,

  resolveExposure(server, requested, { facts: { pi } }) {
    if (pi?.allowlist.some((pattern) => canMatchTool(pattern, server))) return "direct";
    return requested ?? server.exposure ?? "on-demand";
  },

  claimName: ({ localId }) => ({ namespace: "server", name: localId, replaces: () => true }),

  countContextChars({ capability, exposure }, { config }) {
    const tools = (exposure === "direct" && readCachedListing(capability, config)?.tools) || [];
    return tools
      .map(({ name, description = "", inputSchema }) =>
        countDeclarationChars({ name: `${capability.localId}_${name}`, description, parameters: inputSchema }),
      )
      .reduce((sum, chars) => sum + chars, 0);
  },

  summarizeGroup,

  async activate(active, activation) {
    const direct = active.filter(({ exposure }) => exposure === "direct");
    const groups = active
      .filter((planned) => !direct.includes(planned))
      .map((planned) => createOnDemandGroup(planned, activation));
    activation.toolbox.addGroups(activation.pi, groups);
    if (direct.length === 0) return;
    const { declareDirectTools } = await import("./direct-tools.ts");
    const { reporter } = activation.runtime;
    await Promise.all(
      direct.map((planned) =>
        declareDirectTools(planned, activation).catch((error: unknown) => reporter.reportFailure(planned, error)),
      ),
    );
  },

  getServerId: ({ localId }) => localId,
};
