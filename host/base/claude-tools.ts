/** The Pi tools that do the work of each of Claude Code's tools. The first row that lists a Pi tool gives its name. */
const claudeTools: ReadonlyMap<string, readonly string[]> = new Map([
  ["Bash", ["bash"]],
  ["PowerShell", ["powershell"]],
  ["Read", ["read"]],
  ["Write", ["write"]],
  ["Edit", ["edit"]],
  ["MultiEdit", ["edit"]],
  ["Grep", ["grep"]],
  ["LS", ["ls"]],
  ["Glob", ["find", "ls"]],
  ["Agent", ["subagent"]],
  ["Task", ["subagent"]],
]);

/** An active MCP server. Its tools are named `<localId>_<tool>`. */
export interface McpServerName {
  plugin: string;
  /** The name that a renamed plugin's own files use. */
  declaredPlugin?: string;
  localId: string;
}

/** Claude Code scopes a server to its plugin, and uses the bare name for a project's server. */
const getClaudePrefixes = ({ plugin, declaredPlugin = plugin, localId }: McpServerName): string[] => [
  `mcp__plugin_${declaredPlugin.replace(/[^\w-]/g, "_")}_${localId}`,
  `mcp__${localId}`,
];

/**
 * Returns the Pi tools for Claude Code's tool `name`, in any letter case, or `undefined` if there are none.
 * `mcp__<server>` and `mcp__<server>__*` give the pattern `<server>_*`.
 */
export function toPiToolNames(name: string, servers: readonly McpServerName[]): readonly string[] | undefined {
  for (const [claudeName, piNames] of claudeTools) if (claudeName.toLowerCase() === name.toLowerCase()) return piNames;
  for (const server of servers) {
    const prefix = getClaudePrefixes(server).find((candidate) => `${name}__`.startsWith(`${candidate}__`));
    if (prefix) return [`${server.localId}_${name.slice(prefix.length + 2).replace(/[^\w*]/g, "_") || "*"}`];
  }
  return undefined;
}

/** Returns every name that Claude Code has for Pi's tool `name`, the usual one first. Any other tool keeps its name. */
export function toClaudeToolNames(name: string, servers: readonly McpServerName[]): [string, ...string[]] {
  const builtIn = [...claudeTools].flatMap(([claudeName, piNames]) => (piNames[0] === name ? claudeName : []));
  // "db_admin_list" belongs to a server "db_admin" rather than to "db".
  const [server] = servers
    .filter(({ localId }) => name.startsWith(`${localId}_`))
    .sort((a, b) => b.localId.length - a.localId.length);
  const served =
    server && getClaudePrefixes(server).map((prefix) => `${prefix}__${name.slice(server.localId.length + 1)}`);
  const [first = name, ...others] = served ?? builtIn;
  return [first, ...others];
}
