import type { ToolResult } from "../pi/tool.ts";
import type { Context, ToolContext } from "./context.ts";

/** A tool as its server lists it, under the server's own name for it. */
export interface McpTool {
  name: string;
  description?: string;
  inputSchema: object;
  /** Hints from the server, which the host does not verify. */
  annotations?: { readOnlyHint?: boolean; destructiveHint?: boolean };
}

/** A server's launch configuration, with its placeholders and variables expanded. */
export interface McpLaunch {
  command: string;
  args: string[];
  /** The complete environment of the server process. */
  env: NodeJS.ProcessEnv;
  /** The entry's `cwd`, or the project root. A server that runs anywhere else is given the project as its MCP root. */
  cwd: string;
}

/** The identity and tools that a started server reports. */
export interface McpServerInfo {
  name: string;
  version: string;
  tools: McpTool[];
}

/** The rejection of `send`. It has `code` and `data` if the server answered with a JSON-RPC error. */
export interface McpCallError extends Error {
  code?: number;
  data?: unknown;
}

export interface McpCall {
  tool: McpTool;
  args: Record<string, unknown>;
  /**
   * Sends the call. Resolves on any response, even with `isError`. After an `McpCallError`, the tool may or may not have run.
   */
  send(): Promise<ToolResult>;
}

/** The default export of an `mcp-server`'s module. A callback rejects the operation by throwing. */
export interface McpServerModule<Options = Record<string, unknown>> {
  /** Whether the server is optional. If so, a failed start is reported as information and not as an error. */
  isOptional?(context: Context<Options>): boolean;
  /** Runs before each start of a `command`, and returns the launch configuration to use. */
  beforeStart?(launch: McpLaunch, context: Context<Options>): McpLaunch | Promise<McpLaunch>;
  /** Runs before the tools are offered, and again whenever they change. */
  checkServer?(server: McpServerInfo, context: Context<Options>): void | Promise<void>;
  /** Wraps each tool call, and returns its result. Calls may be concurrent. */
  aroundCall?(call: McpCall, context: ToolContext<Options>): ToolResult | Promise<ToolResult>;
}
