import type { ToolCallEvent, ToolCallEventResult, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { toClaudeToolNames } from "../../../base/claude-tools.ts";
import { toPrintable } from "../../../base/format.ts";
import { truncateText } from "../../../base/truncate.ts";
import { confirmInPages } from "../../../pi/paged-dialogs.ts";
import { createTextResult, getResultText } from "../../../pi/tool.ts";
import type { HookRun } from "../hook-run.ts";
import { getSessionState, invokeHook } from "./invoke.ts";
import { matchesRule, matchesTool } from "./match.ts";
import { toClaudeCalls, toClaudeResponse, toPiContent } from "./tool-calls.ts";

const maxDialogChars = 2000;

/** Returns the calls that the hook runs for, each with its input fields. */
async function selectCalls(run: HookRun) {
  const event = run.event as ToolCallEvent | ToolResultEvent;
  const { matcher, if: rule } = run.planned.capability.claude ?? {};
  const { config } = run.activation.runtime.workspace;
  const { servers } = getSessionState(run);
  if (!matchesTool(matcher, event.toolName, servers)) return [];
  if (rule && !(await matchesRule(rule, event, servers, config))) return [];
  const [name] = toClaudeToolNames(event.toolName, servers);
  return toClaudeCalls(event, config.cwd).map((call) => ({
    ...call,
    fields: { tool_name: name, tool_input: call.input, tool_use_id: event.toolCallId },
  }));
}

const createParts = ({ planned }: HookRun, texts: (string | undefined)[]): ToolResultEvent["content"] =>
  [...new Set(texts)].flatMap((text) => (text ? createTextResult(`[${planned.capability.id}] ${text}`).content : []));

/** Returns why the call is blocked, or `undefined` if the user allows it. */
async function askUser({ planned, event, ctx, signal }: HookRun, question: string): Promise<string | undefined> {
  if (!ctx.hasUI) return `The user must confirm this call, and there is no UI to ask in: ${question}`;
  const { toolName, input } = event as ToolCallEvent;
  const details = toPrintable(`${question}\n\n${truncateText(JSON.stringify(input), maxDialogChars)}`);
  const isAllowed = await confirmInPages(ctx, `${planned.capability.id}: allow this ${toolName} call?`, details, {
    signal,
  });
  return isAllowed ? undefined : `The user declined this call: ${question}`;
}

/** An `allow` needs no code: Pi has no permission prompt to skip, and the guards still run. */
export async function runPreToolUse(run: HookRun): Promise<ToolCallEventResult | undefined> {
  const block = (reason: string) => ({ block: true, reason: `BLOCKED by ${run.planned.capability.id}: ${reason}` });
  const contexts: (string | undefined)[] = [];
  let question: string | undefined;
  for (const { fields, update } of await selectCalls(run)) {
    const decision = await invokeHook(run, fields);
    if (decision.stopReason) run.ctx.abort();
    const reason = decision.blockReason ?? decision.stopReason;
    if (reason) return block([reason, decision.additionalContext ?? []].flat().join("\n"));
    if (decision.updatedInput) update(decision.updatedInput);
    question ??= decision.question;
    contexts.push(decision.additionalContext);
  }
  const denialReason = question && (await askUser(run, question));
  if (denialReason) return block(denialReason);
  run.activation.runtime.toolHooks.appendToResult((run.event as ToolCallEvent).toolCallId, createParts(run, contexts));
  return undefined;
}

/** Runs `PostToolUse` for a successful call, or `PostToolUseFailure` for a failed one. */
export async function runPostToolUse(run: HookRun): Promise<object | undefined> {
  const event = run.event as ToolResultEvent;
  if (event.isError !== (run.planned.capability.claude?.event === "PostToolUseFailure")) return undefined;
  let { content, structuredContent } = event;
  const texts: (string | undefined)[] = [];
  for (const { fields, input } of await selectCalls(run)) {
    const outcome = event.isError ? { error: getResultText(event) } : { tool_response: toClaudeResponse(event, input) };
    const { stopReason, updatedOutput, blockReason, additionalContext } = await invokeHook(run, {
      ...fields,
      ...outcome,
    });
    if (stopReason) run.ctx.abort();
    if (updatedOutput !== undefined) [content, structuredContent] = [toPiContent(updatedOutput), undefined];
    texts.push(blockReason, additionalContext);
  }
  return { content: [...content, ...createParts(run, texts)], structuredContent };
}
