// The `mcpServers` map that Claude Code, Cursor and Gemini CLI share, each with placeholders of its own.
import Type, { type Static } from "typebox";
import { isRecord } from "../../base/json.ts";
import { getChild, type JsonNode, listChildren, type PluginReader, toIdentifier } from "./reader.ts";

export interface ServerDialect {
  /** Rewrites the format's placeholders in `text` as the host's. */
  translate(text: string): string;
  /** Variables that each local server receives, in the host's syntax. */
  env?: Record<string, string>;
  /** Whether a `url` without `type` may be a legacy SSE endpoint. */
  infersSse?: boolean;
}

const StringMap = Type.Record(Type.String(), Type.String());
const OAuth = Type.Partial(
  Type.Object({
    clientId: Type.String(),
    clientSecret: Type.String(),
    callbackPort: Type.Integer(),
    scopes: Type.Union([Type.String(), Type.Array(Type.String())]),
  }),
);
const Server = Type.Partial(
  Type.Object({
    type: Type.String(),
    description: Type.String(),
    command: Type.String(),
    args: Type.Array(Type.String()),
    cwd: Type.String(),
    env: StringMap,
    url: Type.String(),
    httpUrl: Type.String(),
    headers: StringMap,
    oauth: OAuth,
    timeout: Type.Integer({ minimum: 1 }),
  }),
);
const supportedTypes = ["stdio", "http", "streamable-http", "sse"];

export const toServerId = (name: string): string => toIdentifier(name, /[^\w-]+/g).slice(0, 40);

export const mapValues = (
  map: Record<string, string> | undefined,
  convert: (text: string) => string,
): Record<string, string> => Object.fromEntries(Object.entries(map ?? {}).map(([key, text]) => [key, convert(text)]));

/** Escapes each `$` that starts no `${...}`, because only the host reads `$$` as one dollar sign. */
export const escapeLiteralDollars = (text: string): string => text.replace(/\$(?!\{)/g, "$$$$");

function toEntry(name: string, server: Static<typeof Server>, dialect: ServerDialect): Record<string, unknown> {
  const { translate, infersSse } = dialect;
  const { type, description, command, args = [], cwd, httpUrl, url = httpUrl, timeout } = server;
  const common = {
    kind: "mcp-server",
    id: toServerId(name),
    variables: "all",
    ...(description && { description }),
    ...(timeout && { timeoutMs: Math.min(timeout, 3_600_000) }),
  };
  if (!url) {
    const env = { ...dialect.env, ...mapValues(server.env, translate) };
    const launch = { ...(command && { command: translate(command) }), ...(cwd && { cwd: translate(cwd) }) };
    return { ...common, ...launch, args: args.map(translate), env };
  }
  const { clientId, clientSecret, callbackPort, scopes } = server.oauth ?? {};
  const oauth = {
    ...(clientId && { clientId }),
    ...(clientSecret && { clientSecret: translate(clientSecret) }),
    ...(callbackPort && { callbackPort }),
    ...(scopes?.length && { scope: [scopes].flat().join(" ") }),
  };
  const isSse = type ? type === "sse" : infersSse && !httpUrl && /\/sse\/?(\?|$)/.test(url);
  return {
    ...common,
    url: translate(httpUrl ?? url),
    transport: isSse ? "sse" : "http",
    headers: mapValues(server.headers, translate),
    ...(server.oauth && { oauth }),
  };
}

/** Adds the servers of `node`, which is a map of servers with or without the `mcpServers` wrapper. */
export function addServers(reader: PluginReader, node: JsonNode | undefined, dialect: ServerDialect): void {
  if (node?.value === undefined) return;
  const servers = isRecord(node.value) && "mcpServers" in node.value ? getChild(node, "mcpServers") : node;
  if (!reader.validate(Type.Object({}), servers)) return;
  for (const [name, child] of listChildren(servers)) {
    if (name === "$schema" || !reader.validate(Server, child)) continue;
    const server = child.value as Static<typeof Server>;
    if (server.type && !supportedTypes.includes(server.type)) {
      reader.reportUnsupported(child, `the transport "${server.type}" of the MCP server "${name}"`);
      continue;
    }
    reader.reportOtherKeys(child, Object.keys(Server.properties), `the MCP server "${name}"`);
    reader.reportOtherKeys(getChild(child, "oauth"), ["enabled", ...Object.keys(OAuth.properties)], '"oauth"');
    reader.addEntry(toEntry(name, server, dialect), child);
  }
}
