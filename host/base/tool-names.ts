import { type McpServerName, toPiToolNames } from "./claude-tools.ts";

export type McpServers = readonly McpServerName[];

/** The tools that Pi has without an extension. */
export const builtInTools: readonly string[] = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];

/** Pi's tools, and the names that Claude Code, Copilot, OpenCode and Gemini CLI have for them, in lowercase. */
const aliasRows: [piTools: string, aliases: string][] = [
  ["read", "readfile read_file read_many_files view notebookread"],
  ["read grep find ls", "search codebase"],
  ["grep", "textsearch grep_search search_file_content usages"],
  ["find", "glob filesearch file_search"],
  ["ls", "list listdirectory list_directory list_dir"],
  ["edit", "patch replace"],
  ["write", "write_file createfile create_file new"],
  ["edit write", "editfiles apply_patch"],
  ["bash", "execute shell terminal runcommands runinterminal run_in_terminal terminalcommand run_shell_command"],
  ["git_diff", "changes"],
  ["subagent", "custom-agent runsubagent"],
  ["read bash edit write grep find ls", "* all"],
  ["", "none"],
];

const piToolsByAlias = new Map<string, string[]>([
  ...builtInTools.map((name): [string, string[]] => [name, [name]]),
  ...aliasRows.flatMap(([piTools, aliases]) =>
    aliases.split(" ").map((alias): [string, string[]] => [alias, piTools.match(/\S+/g) ?? []]),
  ),
]);

/** VS Code qualifies a tool with its set, as in `edit/editFiles`. */
const toolSetPattern = /^(read|search|edit|execute|runCommands|agent)\//i;

/** Excludes `+name` and `-name`, which Pi applies to its defaults, and `Bash(git log:*)`, which it cannot enforce. */
const extensionToolPattern = /^[A-Za-z][\w-]*\*?$/;

/** Converts Copilot's `server/tool` and `server`, and Gemini CLI's `mcp_server_tool`, to Claude Code's form. */
function toClaudeMcpName(name: string, servers: McpServers): string {
  for (const { localId } of servers) {
    if (name === localId) return `mcp__${localId}`;
    const prefix = [`${localId}/`, `mcp_${localId}_`, `${localId}__`].find((candidate) => name.startsWith(candidate));
    if (prefix) return `mcp__${localId}__${name.slice(prefix.length)}`;
  }
  return name;
}

/** Returns Pi's names for a tool in an agent's file, or `undefined` if Pi can have no such tool. */
export function translateToolName(name: string, servers: McpServers): readonly string[] | undefined {
  if (/[(),]/.test(name)) return undefined;
  const alias = name.replace(/^(\w+)\/\*$/, "$1").replace(toolSetPattern, "");
  const known = piToolsByAlias.get(alias.toLowerCase()) ?? toPiToolNames(toClaudeMcpName(name, servers), servers);
  if (known) return known;
  // Pi 1.x names the tools of its own MCP client as Claude Code does.
  if (/^mcp__(?!.*__)[\w-]+$/.test(name)) return [`${name}__*`];
  return extensionToolPattern.test(name) ? [name] : undefined;
}

/** Returns Pi's names for a denylist. Pi cannot deny part of a tool, so `Bash(rm:*)` denies all of `bash`. */
export const translateDeniedTools = (names: string[], servers: McpServers): string[] =>
  names.flatMap((name) => translateToolName(name.replace(/\(.*/s, ""), servers) ?? []);
