// Agent Plugins 1.0.0: https://agent-plugins.org. Section numbers refer to that specification.

import { isIPv4 } from "node:net";
import { posix } from "node:path";
import Type, { type Static } from "typebox";
import { createClosedObject } from "../../../manifest/schema/common.ts";
import { isRecord } from "../../base/json.ts";
import { ignoreErrors } from "../../base/problems.ts";
import { escapeVariables } from "../../base/variables.ts";
import { mapValues, toServerId } from "./mcp-servers.ts";
import { derivePluginName, getChild, type Head, type JsonNode, listChildren, type PluginReader } from "./reader.ts";

const createSchemaId = (name: string) => Type.Literal(`https://agent-plugins.org/schemas/1.0.0/${name}.schema.json`);

const text = Type.Optional(Type.String());
const textList = Type.Optional(Type.Array(Type.String()));
const textMap = Type.Optional(Type.Record(Type.String(), Type.String()));

const Manifest = Type.Object({
  $schema: createSchemaId("plugin"),
  name: Type.String({ maxLength: 64, pattern: "^(?!.*(--|\\.\\.))[a-z0-9]([a-z0-9.-]*[a-z0-9])?$" }),
  version: text,
  description: text,
  author: Type.Optional(createClosedObject({ name: text, email: text, url: text })),
  homepage: text,
  repository: text,
  license: text,
  keywords: textList,
  extensions: Type.Optional(Type.Unknown()),
});
const McpFile = createClosedObject({ $schema: createSchemaId("mcp"), mcpServers: Type.Object({}) });
const LocalServer = createClosedObject({ type: text, command: Type.String(), args: textList, env: textMap, cwd: text });
const RemoteServer = createClosedObject({ type: text, url: Type.String(), headers: textMap });
const ServerType = Type.Object({ type: Type.Enum(["stdio", "streamable-http", "sse"]) });

const reservedVariables = { PLUGIN_ROOT: "${pluginRoot}", PLUGIN_DATA: "${pluginData}" };

/** §9.2: only the two placeholders expand. */
const translate = (value: string): string =>
  value.replace(
    /\$(?:\{(PLUGIN_ROOT|PLUGIN_DATA)\})?/g,
    (_match, name?: keyof typeof reservedVariables) => (name && reservedVariables[name]) ?? "$$",
  );

/** The entry's keys, or why the server is invalid. */
type ServerResult = Record<string, unknown> | string;

function convertLocalServer(reader: PluginReader, node: JsonNode): ServerResult {
  const { command, args = [], env = {}, cwd = "./" } = node.value as Static<typeof LocalServer>;
  const isBundled = command.startsWith("./");
  if (!isBundled && !/^[^\s/\\]+$/.test(command)) return '"command" must be one program name, or start with "./"';
  if (Object.keys(reservedVariables).some((name) => name in env)) return '"env" sets PLUGIN_ROOT or PLUGIN_DATA';
  const [, base, subdirectory] = /^(\.(?=\/)|\$\{PLUGIN_(?:ROOT|DATA)\})(?:\/|$)(.*)$/s.exec(cwd) ?? [];
  if (subdirectory === undefined) return '"cwd" must start with "./", "${PLUGIN_ROOT}" or "${PLUGIN_DATA}"';
  const isInData = base === "${PLUGIN_DATA}";
  const normalized = posix.normalize(`./${subdirectory.replaceAll("\\", "/")}`);
  if (isInData && /^\.\.(\/|$)/.test(normalized)) return '"cwd" is outside "${PLUGIN_DATA}"';
  for (const path of [...(isBundled ? [command] : []), ...(isInData ? [] : [normalized])]) {
    reader.inputs.add(reader.confine(path, node.at([])));
  }
  // Windows ignores the case of names, so there a differently spelled one would compete with the reserved one.
  const isReplaced = (name: string): boolean => process.platform === "win32" && name.toUpperCase() in reservedVariables;
  const ownEnv = Object.entries(mapValues(env, translate)).filter(([name]) => !isReplaced(name));
  return {
    command: (isBundled ? "${pluginRoot}" : "") + escapeVariables(command.slice(isBundled ? 1 : 0)),
    args: args.map(translate),
    env: { ...Object.fromEntries(ownEnv), ...reservedVariables },
    cwd: translate(cwd.replace(/^\./, "${PLUGIN_ROOT}").replace(/\/$/, "")),
  };
}

function convertRemoteServer({ value }: JsonNode): ServerResult {
  const { type, url, headers = {} } = value as Static<typeof RemoteServer>;
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) return '"url" must be an absolute HTTP or HTTPS URL';
  if (parsed.username || parsed.password || url.includes("#")) return '"url" has user information or a fragment';
  const { hostname, protocol } = parsed;
  const isLoopback = ["localhost", "[::1]"].includes(hostname) || (isIPv4(hostname) && hostname.startsWith("127."));
  if (protocol === "http:" && !isLoopback) return '"url" must use HTTPS, unless its host is a loopback address';
  const distinctNames = ignoreErrors(() => [...new Headers(headers).keys()]);
  if (distinctNames?.length !== Object.keys(headers).length) return '"headers" has an invalid or repeated header';
  const transport = type === "sse" ? "sse" : "http";
  return { url: escapeVariables(url), transport, headers: mapValues(headers, escapeVariables) };
}

function addServer(reader: PluginReader, name: string, node: JsonNode): void {
  if (!reader.validate(ServerType, node)) return;
  const isLocal = getChild(node, "type").value === "stdio";
  if (!reader.validate(isLocal ? LocalServer : RemoteServer, node)) return;
  const result = isLocal ? convertLocalServer(reader, node) : convertRemoteServer(node);
  if (typeof result === "string") reader.reportInvalid(node, `The MCP server "${name}" is invalid: ${result}.`);
  else reader.addEntry({ kind: "mcp-server", id: toServerId(name), variables: "all", ...result }, node);
}

function addSkills(reader: PluginReader): void {
  if (!reader.has("skills")) return;
  for (const file of reader.matchFiles(reader.confine("skills"), "*/SKILL.md")) {
    if (!file.endsWith("/SKILL.md")) continue;
    reader.tryRead(() => reader.addEntry({ kind: "skill", file: reader.confine(`skills/${file}`), prefix: "skills" }));
  }
}

const readConfinedJson = (reader: PluginReader, path: string): JsonNode | undefined =>
  reader.tryRead(() => reader.readJson(reader.confine(path)));

export function readAgentPlugin(reader: PluginReader): Head {
  const manifest = readConfinedJson(reader, "plugin.json");
  if (!manifest || !reader.validate(Manifest, manifest)) return { name: derivePluginName(reader.directory) };
  const { name, description, extensions = {} } = manifest.value as Static<typeof Manifest>;
  reader.reportOtherKeys(manifest, Object.keys(Manifest.properties), "plugin.json");
  if (!isRecord(extensions)) {
    reader.reportUnsupported(getChild(manifest, "extensions"), 'an "extensions" value that is not an object');
  }
  reader.tryRead(() => addSkills(reader));
  const servers = readConfinedJson(reader, "mcp.json");
  if (servers && reader.validate(McpFile, servers)) {
    for (const [serverName, node] of listChildren(getChild(servers, "mcpServers"))) {
      reader.tryRead(() => addServer(reader, serverName, node));
    }
  }
  for (const path of ["commands", "agents", "hooks", "rules", "instructions", "prompts"]) {
    if (reader.has(path)) reader.reportUnsupported(path, `"${path}" in an Agent Plugins package`);
  }
  return { name, ...(description && { description }) };
}
