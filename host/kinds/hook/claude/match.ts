import { type McpServerName, toClaudeToolNames, toPiToolNames } from "../../../base/claude-tools.ts";
import { nameMatcher, pathMatcher } from "../../../base/globs.ts";
import { withinTime } from "../../../base/sync-timeout.ts";
import type { Locations } from "../../../config/locations.ts";
import { shellCommands } from "../../../shell/index.ts";
import { commandOf, fileTools, type ToolEvent, touchedFiles } from "../../../shell/tool-calls.ts";
import { patternTimeoutMs } from "../match.ts";
import { parseMatcher } from "./entry.ts";

/** Whether `matcher` selects one of `names`. */
export function matchesName(matcher: string | undefined, names: string[]): boolean {
  const parsed = parseMatcher(matcher);
  if (Array.isArray(parsed)) return parsed.some((name) => names.includes(name));
  return !parsed || withinTime(patternTimeoutMs, () => names.some((name) => parsed.test(name)));
}

export function matchesTool(matcher: string | undefined, toolName: string, servers: McpServerName[]): boolean {
  if (matchesName(matcher, toClaudeToolNames(toolName, servers))) return true;
  // Pi's name for a server's tool has an underscore in place of each hyphen.
  const parsed = parseMatcher(matcher);
  const mcpNames = Array.isArray(parsed) ? parsed.filter((name) => name.startsWith("mcp__")) : [];
  return mcpNames.some((name) => toPiToolNames(name, servers)?.includes(toolName));
}

function matchesCommand(pattern: string, event: ToolEvent, command: string): boolean {
  // `git:*` is the older spelling of `git *`, and both match `git` alone.
  const prefix = pattern.replace(/[: ]\*$/, "");
  const matches = nameMatcher(prefix === pattern ? [pattern] : [prefix, `${prefix} *`]);
  const subcommands = shellCommands(event).map(({ program, args }) => [program, ...args].join(" "));
  return [command, ...subcommands].some((text) => matches(text.replace(/\s+/g, " ")));
}

/** Whether the call matches the permission rule of `if`. A pattern that cannot be evaluated matches, so the hook runs. */
export async function matchesRule(
  rule: string,
  event: ToolEvent,
  servers: McpServerName[],
  locations: Locations,
): Promise<boolean> {
  const [, name = rule, pattern] = /^([^(]+)\((.*)\)$/s.exec(rule.trim()) ?? [];
  // An `Edit` rule applies to every tool that changes a file.
  const toolNames = name === "Edit" ? ["edit", "write"] : (toPiToolNames(name, servers) ?? [name]);
  if (!nameMatcher([...toolNames])(event.toolName)) return false;
  if (pattern === undefined) return true;
  const command = commandOf(event);
  if (command !== undefined) return matchesCommand(pattern, event, command);
  if (!fileTools.includes(event.toolName) || /^(~|\/\/)/.test(pattern)) return true;
  const glob = pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
  return (await touchedFiles(event, locations)).some(pathMatcher([glob], { ignoreCase: true }));
}
