import http from "node:http";
import { parseArgs } from "node:util";
import { formatCount, formatStateMarker, formatTable } from "../base/format.ts";
import { ignoreErrors } from "../base/problems.ts";
import { suggestCorrection } from "../base/suggest.ts";
import { formatDisplayUrl, resolveEndpoint, usesOAuth } from "../kinds/mcp-server/endpoint.ts";
import { CredentialStore } from "../kinds/mcp-server/oauth/credential-store.ts";
import { getServer, type ServerHost } from "../kinds/mcp-server/registry.ts";
import { bindOptions } from "../kinds/mcp-server/variables.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { CommandEnvironment, HostCommand } from "./environment.ts";
import { addUsage, removeServerPlugin, runMcpAdd } from "./mcp-add.ts";

type Server = PlannedCapability<"mcp-server">;

interface Invocation {
  planned: Server;
  host: ServerHost;
  /** The arguments after the server's id. */
  rest: string[];
  opensBrowser: boolean;
}

const logLineCount = 100;
const usage = `mcp list | ${addUsage} | remove <id> | login <id> [--no-browser] | logout <id> | reconnect <id> | logs <id> | prompt <id> [name] [key=value]...`;

const listServers = ({ plan }: Workspace): Server[] =>
  plan.capabilities.filter((planned): planned is Server => planned.capability.kind === "mcp-server");

const openStore = (planned: Server, { runtime }: ServerHost): CredentialStore =>
  new CredentialStore(resolveEndpoint(bindOptions(planned), runtime.workspace.config));

function describeState(planned: Server, host: ServerHost): string {
  if (!planned.active) return `off: ${planned.reason}`;
  const state = host.ctx ? [getServer(planned, host).state] : [];
  const credentials = usesOAuth(planned.capability) && ignoreErrors(() => openStore(planned, host).readCredentials());
  const { grant, requiredScope, resourceMetadataUrl } = credentials || {};
  const login = grant ? ["logged in"] : requiredScope || resourceMetadataUrl ? ["needs a login"] : [];
  return [planned.exposure, ...state, ...login].join(", ");
}

function formatServerList(host: ServerHost): string {
  const rows = listServers(host.runtime.workspace).map((planned) => {
    const { localId, url, command = "" } = planned.capability;
    return [
      formatStateMarker(planned.active),
      localId,
      url ? formatDisplayUrl(url) : command,
      describeState(planned, host),
    ];
  });
  return formatTable(rows) || "There are no MCP servers.";
}

async function reconnectServer({ planned, host }: Invocation): Promise<string> {
  const server = getServer(planned, host);
  await server.stopServer();
  const tools = await server.listCurrentTools(host.runtime.lifetime.signal);
  return `Connected to "${planned.capability.localId}", which has ${formatCount(tools.length, "tool")}.`;
}

function assertUsesOAuth({ capability }: Server): void {
  if (usesOAuth(capability)) return;
  const cause = capability.url ? 'has an "Authorization" header' : "is not an HTTP server";
  throw new Error(`"${capability.localId}" ${cause}, so it has no OAuth login.`);
}

async function runLogin(invocation: Invocation): Promise<string> {
  const { planned, host, opensBrowser } = invocation;
  assertUsesOAuth(planned);
  await (await import("../kinds/mcp-server/oauth/interactive-login.ts")).logInInteractively(
    planned,
    host,
    opensBrowser,
  );
  return `Logged in. ${await reconnectServer(invocation)}`;
}

async function runLogout({ planned, host }: Invocation): Promise<string> {
  assertUsesOAuth(planned);
  await getServer(planned, host).stopServer();
  const wasStored = await openStore(planned, host).deleteCredentials();
  return `${wasStored ? "Deleted the" : "There are no"} stored credentials of "${planned.capability.localId}".`;
}

async function runPrompt({ planned, host, rest: [name, ...pairs] }: Invocation): Promise<string> {
  const args = pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new Error(`The prompt argument "${pair}" must have the form key=value.`);
    return [key, value];
  });
  const text = await getServer(planned, host).getPrompt(name, Object.fromEntries(args), host.runtime.lifetime.signal);
  if (!name || !host.ctx?.hasUI) return text;
  host.pi?.sendUserMessage(text, { deliverAs: "followUp" });
  return "";
}

const readLogs = async ({ planned, host }: Invocation): Promise<string> =>
  getServer(planned, host).log.readLastLines(logLineCount).join("\n") || "The log is empty.";

const subcommands = new Map([
  ["login", { run: runLogin, connects: true }],
  ["logout", { run: runLogout, connects: false }],
  ["reconnect", { run: reconnectServer, connects: true }],
  ["logs", { run: readLogs, connects: false }],
  ["prompt", { run: runPrompt, connects: true }],
]);

function findServer(id: string, workspace: Workspace, { formatCommand }: CommandEnvironment): Server {
  const servers = listServers(workspace);
  const matching = servers.filter(({ capability }) =>
    [capability.id, capability.localId].some((name) => name.toLowerCase() === id.toLowerCase()),
  );
  const planned = matching.find(({ active }) => active) ?? matching.at(-1);
  if (planned) return planned;
  const ids = servers.map(({ capability }) => capability.localId);
  const fix = suggestCorrection(id, ids, `For the list, run: ${formatCommand("mcp list")}`);
  throw new Error(`There is no MCP server "${id}". ${fix}`);
}

async function runSubcommand(args: string[], host: ServerHost, environment: CommandEnvironment): Promise<string> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { "no-browser": { type: "boolean" } },
  });
  const [name = "list", id, ...rest] = positionals;
  if (name === "list" && id === undefined) return formatServerList(host);
  const subcommand = subcommands.get(name);
  if (!subcommand || id === undefined || (rest.length > 0 && name !== "prompt"))
    throw new Error(`Usage: ${environment.formatCommand(usage)}`);
  const planned = findServer(id, host.runtime.workspace, environment);
  if (subcommand.connects && !planned.active) {
    const fix = planned.consent?.granted === false ? ` To allow it, run: ${environment.formatCommand("trust")}` : "";
    throw new Error(`${planned.capability.id} is off: ${planned.reason}.${fix}`);
  }
  return subcommand.run({ planned, host, rest, opensBrowser: !values["no-browser"] });
}

export const runMcp: HostCommand = async (args, environment) => {
  if (args[0] === "add") return runMcpAdd(args.slice(1), environment);
  const [action, id, ...rest] = args;
  if (action === "remove" && id && rest.length === 0) {
    const workspace = await environment.loadWorkspace();
    return removeServerPlugin(findServer(id, workspace, environment), workspace, environment);
  }
  if (environment.activation) return { text: await runSubcommand(args, environment.activation, environment) };
  // Pi applies the proxy variables to `fetch` in its own process. Bun always does.
  http.setGlobalProxyFromEnv?.();
  const runtime = new Runtime(await environment.loadWorkspace(), (message) => console.error(message));
  return { text: await runSubcommand(args, { runtime }, environment).finally(() => runtime.close()) };
};
