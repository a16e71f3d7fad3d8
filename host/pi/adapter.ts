// Adapters for the differences between Pi 0.73 and Pi 1.x. Like the rest of this directory, they test for features and not
// for versions, so a Pi 1.x type is `Partial` where Pi 0.73 lacks a member.

import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionAPI,
  ExtensionContext,
  SessionEntry,
  ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { Lifetime } from "../base/lifetime.ts";
import { isOutdatedBuildError, messageOf } from "../base/problems.ts";
import type { Renderers } from "./terminal.ts";
import { createTextResult, getResultText, type HostedTool, type ToolCall, type ToolResult } from "./tool.ts";

/** On Pi 1.x a named section preserves the provider's cache when another part of the prompt changes. */
export function appendToSystemPrompt(
  event: BeforeAgentStartEvent,
  text: string,
): BeforeAgentStartEventResult | undefined {
  const { sections, forceSystemPrompt }: Partial<typeof event.systemPromptOptions> = event.systemPromptOptions;
  if (!sections || forceSystemPrompt !== undefined) return { systemPrompt: `${event.systemPrompt}\n\n${text}` };
  sections.cratis = sections.cratis ? `${sections.cratis}\n\n${text}` : text;
  return undefined;
}

export const toPiTool = (tool: HostedTool, lifetime: Lifetime, renderers: Renderers | undefined): ToolDefinition => ({
  name: tool.name,
  label: tool.name,
  description: tool.description,
  parameters: tool.parameters,
  ...(tool.sequential && { executionMode: "sequential" }),
  ...renderers?.(tool.name),
  async execute(id, args, callSignal, onUpdate, ctx) {
    lifetime.signal.throwIfAborted();
    const signal = AbortSignal.any([lifetime.signal, ...(callSignal ? [callSignal] : [])]);
    const progress: ToolCall["progress"] = (message, details) => {
      if (!signal.aborted) onUpdate?.({ ...createTextResult(message), details });
    };
    const result = await lifetime
      .track(tool.run(args as Record<string, unknown>, { id, signal, progress, ctx }))
      .catch((error: unknown) => {
        throw isOutdatedBuildError(error) ? new Error(messageOf(error)) : error;
      });
    // Pi 0.73 ignores `isError`, and detects a failure only from an exception.
    if (result.isError && !("executeTool" in ctx)) throw new Error(getResultText(result));
    return { details: undefined, ...result };
  },
});

/** Calls the tool `name` through Pi 1.x, so that all extensions' hooks see the call under its real name. */
export async function callThroughPi(
  name: string,
  args: unknown,
  { ctx, signal, progress }: ToolCall,
): Promise<ToolResult> {
  const onUpdate = (partial: ToolResult): void => progress(getResultText(partial), partial.details);
  const { result, isError } = await ctx.executeTool(name, args, { signal, onUpdate });
  return { content: result.content, details: result.details, isError };
}

export type Message = Extract<SessionEntry, { type: "message" }>["message"];

export const getMessages = (entries: SessionEntry[]): Message[] =>
  entries.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));

/** Returns the messages in the model's context: those on this branch that no compaction or edit has removed. */
export function getMessagesInContext(session: ExtensionContext["sessionManager"]): Message[] {
  const projected = (session as Partial<typeof session>).buildSessionProjection?.();
  return projected ? projected.messages : getMessages(getEntriesSinceCompaction(session));
}

/** Returns the entries on this branch that the last compaction has kept. */
export function getEntriesSinceCompaction(session: ExtensionContext["sessionManager"]): SessionEntry[] {
  const branch = session.getBranch();
  const compaction = branch.findLast((entry) => entry.type === "compaction");
  if (!compaction) return branch;
  return branch.slice(branch.findIndex(({ id }) => id === compaction.firstKeptEntryId || id === compaction.id));
}

/** Returns the flags that pass this Pi's project trust to a child Pi. Trust applies to the same directory only. */
export function getTrustFlags(ctx: Partial<ExtensionContext>, inSameDirectory: boolean): string[] {
  if (!ctx.isProjectTrusted) return [];
  if (!ctx.isProjectTrusted()) return ["--no-approve"];
  return inSameDirectory ? ["--approve"] : [];
}

/**
 * Whether an event of Pi's JSON output ends a run. On Pi 1.x, `agent_end` has `willRetry` and is not the final event.
 */
export const endsRun = (event: { type: string }): boolean =>
  event.type === "agent_settled" || (event.type === "agent_end" && !("willRetry" in event));

/** Calls `listener` when Pi 0.73 has answered. Its JSON output may end before `agent_end`, which `endsRun` needs. */
export function onUnreportedRunEnd(pi: ExtensionAPI, listener: () => void): void {
  if ("registerMcpServer" in pi) return;
  (pi as ExtensionAPI).on("agent_end", ({ messages }) => {
    if (messages.findLast((message) => message.role === "assistant")?.stopReason === "stop") listener();
  });
}

/** Adds model usage from outside the session to Pi's footer and totals. Does nothing on Pi 0.73. */
export const recordUsage = (pi: Partial<ExtensionAPI>, record: Parameters<ExtensionAPI["appendUsage"]>[0]): void =>
  pi.appendUsage?.(record);
