import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/json.ts";
import { getResultText, toToolResult } from "../../../pi/tool.ts";
import { resolvePath, type ToolEvent, targetPaths } from "../../../shell/tool-calls.ts";

type Fields = Record<string, unknown>;

/** Claude Code's name for each argument of Pi's tools, where the two differ. */
const argumentNames = new Map<string, Record<string, string>>([
  ["read", { path: "file_path" }],
  ["write", { path: "file_path" }],
  ["edit", { path: "file_path", oldText: "old_string", newText: "new_string" }],
  ["grep", { ignoreCase: "-i", context: "-C", limit: "head_limit" }],
  ["subagent", { agent: "subagent_type", task: "prompt" }],
]);

/** The lists in which one of Pi's calls holds several of Claude Code's. */
const listNames = new Map([
  ["edit", ["edits"]],
  ["subagent", ["tasks", "chain"]],
]);

/** Claude Code's timeout is in milliseconds, and Pi's in seconds. */
const scaleTimeout = (toolName: string, fields: Fields, factor: number): Fields =>
  ["bash", "powershell"].includes(toolName) && typeof fields.timeout === "number"
    ? { ...fields, timeout: fields.timeout * factor }
    : fields;

const renameKeys = (fields: Fields, names: Map<string, string>): Fields =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [names.get(key) ?? key, value]));

export interface ClaudeCall {
  input: Fields;
  /** Writes a hook's `updatedInput` to Pi's call. */
  update(updatedInput: Fields): void;
}

/** Returns Claude Code's calls for one of Pi's: one for each edit of an `edit`, and each task of a `subagent`. */
export function toClaudeCalls(event: ToolEvent, cwd: string): ClaudeCall[] {
  const { toolName } = event;
  const input = event.input as Fields;
  const pairs = Object.entries(argumentNames.get(toolName) ?? {});
  const [claudeNames, piNames] = [new Map(pairs), new Map(pairs.map(([pi, claude]) => [claude, pi]))];
  const lists = listNames.get(toolName) ?? [];
  const items = lists.flatMap((name) => input[name]).filter(isRecord);
  const shared = Object.fromEntries(Object.entries(input).filter(([key]) => !lists.includes(key)));
  if (claudeNames.has("path")) shared.path = targetPaths(event, cwd)[0];

  return (items.length > 0 ? items : [undefined]).map((item) => ({
    input: renameKeys(scaleTimeout(toolName, { ...shared, ...item }, 1000), claudeNames),
    update(updatedInput) {
      const updated = scaleTimeout(toolName, renameKeys(updatedInput, piNames), 1 / 1000);
      const { path } = updated;
      if (claudeNames.has("path") && typeof path === "string" && resolvePath(path, cwd) === shared.path) {
        updated.path = input.path;
      }
      // `updatedInput` replaces the whole input.
      const target = item ?? input;
      for (const key of Object.keys(target)) delete target[key];
      for (const [key, value] of Object.entries(updated)) (key === "path" ? input : target)[key] = value;
    },
  }));
}

/** Returns the `tool_response` of a successful call. */
export function toClaudeResponse(event: ToolResultEvent, { file_path: filePath, content }: Fields): unknown {
  const text = getResultText(event);
  switch (event.toolName) {
    case "bash":
    case "powershell":
      return { stdout: text, stderr: "", interrupted: false, isImage: false };
    case "read":
      return { type: "text", file: { filePath, content: text } };
    case "write":
    case "edit":
      return { filePath, content, success: true };
    default:
      return event.content;
  }
}

/** Converts a hook's replacement for `tool_response` to the content of Pi's result. */
export function toPiContent(response: unknown): ToolResultEvent["content"] {
  if (Array.isArray(response)) return toToolResult({ content: response }).content;
  const { stdout, stderr, file }: Fields = isRecord(response) ? response : {};
  const output = typeof stdout === "string" ? [stdout, stderr].filter(Boolean).join("\n") : undefined;
  return toToolResult(output ?? (isRecord(file) ? file.content : undefined) ?? response).content;
}
