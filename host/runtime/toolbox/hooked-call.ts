import type { ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../base/problems.ts";
import { createTextResult, type HostedTool, type ToolCall, type ToolResult } from "../../pi/tool.ts";
import type { ToolHooks } from "../tool-hooks/tool-hooks.ts";

/** Runs `tool` with `hooks`, as Pi 1.x runs a nested call. */
export async function callWithHooks(
  tool: HostedTool,
  input: Record<string, unknown>,
  call: ToolCall,
  hooks: ToolHooks,
): Promise<ToolResult> {
  const event = { toolName: tool.name, toolCallId: `${call.id}/1`, parentToolCallId: call.id, input };
  const block = await hooks.handleCall({ ...event, type: "tool_call" } as ToolCallEvent, call.ctx);
  if (block) throw new Error(block.reason ?? `A tool_call hook blocked "${tool.name}".`);
  // The tool gets a copy, so that a change of its own is not taken for another extension's.
  const result = await tool
    .run(structuredClone(input), call)
    .catch((error: unknown) => ({ ...createTextResult(messageOf(error)), isError: true }));
  const resultEvent = { ...event, ...result, isError: result.isError ?? false, type: "tool_result" } as ToolResultEvent;
  return { ...result, ...(await hooks.handleResult(resultEvent, call.ctx)) } as ToolResult;
}
