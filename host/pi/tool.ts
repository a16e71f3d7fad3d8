import type { ExtensionToolContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../base/json.ts";

export interface ToolResult {
  content: ToolResultEvent["content"];
  /** Kept in the session for renderers; the model does not see it. */
  details?: unknown;
  isError?: boolean;
}

export interface ToolDeclaration {
  name: string;
  description: string;
  parameters: object;
}

export interface ToolCall {
  id: string;
  /** Fires when the call is cancelled or the session ends. */
  signal: AbortSignal;
  progress(message: string, details?: unknown): void;
  ctx: ExtensionToolContext;
}

/** A tool of any capability kind, in the form that the host runs. */
export interface HostedTool extends ToolDeclaration {
  sequential?: boolean;
  /** Fails by throwing, or by a result with `isError`. */
  run(args: Record<string, unknown>, call: ToolCall): Promise<ToolResult>;
}

export interface ToolGroupSummary {
  name: string;
  summary: string;
}

/** On-demand tools that belong together, such as a plugin's or an MCP server's. */
export interface ToolGroup extends ToolGroupSummary {
  /** Whether the tool `name` belongs to this group. Starts no server. */
  ownsTool(name: string): boolean;
  /** May start a server. `toolName` is the tool about to be called, and is omitted for a search. */
  listTools(call: ToolCall, toolName?: string): Promise<HostedTool[]>;
  /** Returns guidance for the model about the listed tools, unless it has been sent or exceeds `maxChars`. */
  takeInstructions?(maxChars: number): string | undefined;
}

/** Returns the length of `declaration` in an OpenAI request. Other providers differ by a few characters. */
export const countDeclarationChars = (declaration: ToolDeclaration): number =>
  JSON.stringify({ type: "function", function: declaration }).length + 1;

export const createTextResult = (text: string): ToolResult => ({ content: [{ type: "text", text }] });

export const isContentPart = (part: unknown): boolean =>
  isRecord(part) && (part.type === "text" ? typeof part.text === "string" : part.type === "image");

/** A module may return a string, any JSON value or a whole result. */
export function toToolResult(value: unknown): ToolResult {
  if (
    isRecord(value) &&
    Array.isArray(value.content) &&
    value.content.length > 0 &&
    value.content.every(isContentPart)
  ) {
    return value as unknown as ToolResult;
  }
  return createTextResult(typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "Done."));
}

export const getResultText = ({ content }: Pick<ToolResult, "content">): string =>
  content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
