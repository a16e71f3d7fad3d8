import { getField } from "../base/front-matter.ts";
import { isRecord } from "../base/json.ts";
import type { Markdown } from "../base/markdown.ts";
import { builtInTools, translateDeniedTools, translateToolName } from "../base/tool-names.ts";
import type { MarkdownDescription } from "../plugins/capability.ts";

type AgentTools = Pick<MarkdownDescription<"agent">, "tools" | "addedTools" | "deniedTools">;
type ToolSwitch = [name: string, isAllowed: boolean];

/** The deny-list keys of Claude Code, @tintinweb/pi-subagents and pi-subagents. */
const denyKeys = ["disallowedTools", "disallowed_tools", "disallowed-tools", "excludeTools"];

/** OpenCode's permissions that are not tools. */
const nonToolPermissions = ["external_directory", "doom_loop"];

/** Reads a list, a map of booleans, or text split at commas and spaces. `Agent(a, b)` stays one name. */
export function parseNames(value: unknown): string[] {
  const items = isRecord(value) ? Object.keys(value).filter((name) => value[name] === true) : [value].flat();
  // A list item such as "Microsoft Docs" is one name.
  const pattern = typeof value === "string" ? /[^\s,(]*\([^)]*\)?|[^\s,]+/g : /[^,(]*\([^)]*\)?|[^,]+/g;
  return items.flatMap((item) => (typeof item === "string" && item.match(pattern)) || []).map((name) => name.trim());
}

/** Converts an OpenCode permission. A rule that Pi cannot enforce denies the tool, and is named in parentheses. */
function toToolSwitches([key, rule]: [string, unknown]): ToolSwitch[] {
  if (nonToolPermissions.includes(key)) return [];
  const actions = isRecord(rule) ? Object.values(rule) : [rule];
  const isAllowed = actions.every((action) => action === "allow");
  const isDenied = isRecord(rule) ? rule["*"] === "deny" && new Set(actions).size === 1 : rule === "deny";
  const suffix = isAllowed || isDenied ? "" : `(${isRecord(rule) ? "patterns" : String(rule)})`;
  return (key === "edit" ? ["edit", "write"] : [key]).map((name) => [name + suffix, isAllowed]);
}

/** Returns OpenCode's `tools` map and `permission`, which change the default tools instead of replacing them. */
function readToolSwitches(markdown: Markdown): ToolSwitch[] {
  const tools = getField(markdown, "tools");
  const permission = getField(markdown, "permission") ?? {};
  return [
    ...Object.entries(isRecord(tools) ? tools : {}).map(([name, value]): ToolSwitch => [name, value === true]),
    ...Object.entries(isRecord(permission) ? permission : { "*": permission }).flatMap(toToolSwitches),
  ];
}

/** Returns `undefined` if the file has no list of tools. A `tools` key that names no tool allows none. */
function readToolList(markdown: Markdown): string[] | undefined {
  const value = getField(markdown, "tools");
  const hasToolsKey = Object.keys(markdown.frontMatter).some((key) => key.toLowerCase() === "tools");
  if (!hasToolsKey || value === true || isRecord(value)) return undefined;
  // Copilot's `edit` also creates files; Pi's and Claude Code's do not.
  const isCopilot = /\.(agent|chatmode)\.md$|[\\/]\.github[\\/]/i.test(markdown.file);
  return parseNames(value).flatMap((name) => (isCopilot && /^edit$/i.test(name) ? [name, "write"] : name));
}

/** Returns the tools that an agent's file allows and denies, under the names that the file uses. */
export function readAgentTools(markdown: Markdown): AgentTools {
  const switches = readToolSwitches(markdown);
  const isDefault = (name: string): boolean => /^\*(\(|$)/.test(name);
  const listSwitched = (state: boolean): string[] =>
    switches.flatMap(([name, isAllowed]) => (isAllowed === state && !isDefault(name) ? name : []));
  const deniesByDefault = switches.some(([name, isAllowed]) => isDefault(name) && !isAllowed);
  const list = readToolList(markdown);
  return {
    tools: deniesByDefault ? listSwitched(true) : list,
    addedTools: deniesByDefault || list ? [] : listSwitched(true),
    deniedTools: [...denyKeys.flatMap((key) => parseNames(getField(markdown, key))), ...listSwitched(false)],
  };
}

/** The tools of this package that an agent's file can name without an MCP server. */
const knownTools = new Set([...builtInTools, "subagent", "git_diff"]);

/** Describes the most that an agent can get, under Pi's names. Extensions and MCP servers are unknown until it runs. */
export function describeAgentTools({ tools, deniedTools }: AgentTools): string {
  if (!tools) return "all tools";
  const denied = translateDeniedTools(deniedTools, []);
  // `Bash(git log:*)` gives no tool. `db/query` has no translation here, but gives a tool if there is a server `db`.
  const names = tools.flatMap((name) => (name.includes("(") ? [] : (translateToolName(name, []) ?? name)));
  const allowed = new Set(names).difference(new Set(denied));
  const known = [...allowed].filter((name) => knownTools.has(name)).join(", ") || "none";
  const others = [...allowed].filter((name) => !knownTools.has(name)).join(", ");
  return `the tools: ${known}${others && ` (not in Pi, unless an extension or MCP server adds them: ${others})`}`;
}
