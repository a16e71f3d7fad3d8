import type {
  InputEvent,
  SessionBeforeCompactEvent,
  SessionShutdownEvent,
  SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { ClaudeHookEvent } from "../../../../manifest/claude-hook-events.ts";
import type { SettleEvent } from "../../../api/modules.ts";
import { getMessages } from "../../../pi/adapter.ts";
import type { HookRun } from "../hook-run.ts";
import { getClaudeEvent, getSubagentName } from "./entry.ts";
import { invokeHook } from "./invoke.ts";
import { matchesName } from "./match.ts";
import type { Decision } from "./output.ts";
import { runPostToolUse, runPreToolUse } from "./tool-events.ts";

/** Runs the hook if its matcher selects `name`. */
const invokeIfMatched = async (run: HookRun, name: string, fields: object): Promise<Decision> =>
  matchesName(run.planned.capability.claude?.matcher, [name]) ? invokeHook(run, fields) : {};

function notifyUser({ planned, activation }: HookRun, text: string): void {
  activation.runtime.reporter.notify(`${planned.capability.id} ${text}`, "warning");
}

async function runSessionStart(run: HookRun): Promise<object> {
  const { type, reason } = run.event as Omit<SessionStartEvent, "type"> & { type: string };
  // `pi --continue` also starts with the reason "startup".
  const isResumed = reason === "startup" && getMessages(run.ctx.sessionManager.getBranch()).length > 0;
  const source = type === "session_compact" ? "compact" : isResumed ? "resume" : reason === "new" ? "clear" : reason;
  if (source === "reload") return {};
  const decision = await invokeIfMatched(run, source, { source, model: run.ctx.model?.id });
  if (decision.blockReason) notifyUser(run, `reports: ${decision.blockReason}`);
  return { context: decision.additionalContext ?? decision.plainText };
}

async function runUserPromptSubmit(run: HookRun): Promise<object> {
  const decision = await invokeHook(run, { prompt: (run.event as InputEvent).text });
  if (decision.blockReason) notifyUser(run, `blocked the prompt: ${decision.blockReason}`);
  if (decision.blockReason || decision.stopReason) return { action: "handled" };
  return { context: decision.additionalContext ?? decision.plainText };
}

async function runStop(run: HookRun): Promise<object | undefined> {
  const lastReply = getMessages(run.ctx.sessionManager.getBranch()).findLast((message) => message.role === "assistant");
  const fields = {
    stop_hook_active: (run.event as SettleEvent).isContinuation,
    last_assistant_message: lastReply?.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
  };
  const agentName = getSubagentName(run.activation.runtime.env);
  const decision = await (agentName === undefined ? invokeHook(run, fields) : invokeIfMatched(run, agentName, fields));
  const message = decision.blockReason ?? decision.additionalContext;
  return message && !decision.stopReason ? { continue: true, message } : undefined;
}

async function runPreCompact(run: HookRun): Promise<object | undefined> {
  const { reason, customInstructions } = run.event as Partial<SessionBeforeCompactEvent>;
  // Pi 0.73 gives no reason, but only `/compact` has instructions.
  const trigger = reason === "manual" || customInstructions ? "manual" : "auto";
  const { blockReason } = await invokeIfMatched(run, trigger, {
    trigger,
    custom_instructions: customInstructions ?? "",
  });
  if (!blockReason) return undefined;
  notifyUser(run, `blocked the compaction: ${blockReason}`);
  return { cancel: true };
}

const endReasons = { quit: "prompt_input_exit", new: "clear", resume: "resume", fork: "other" };

async function runSessionEnd(run: HookRun): Promise<void> {
  const { reason: piReason = "quit" } = run.event as Partial<SessionShutdownEvent>;
  if (piReason === "reload") return;
  const reason = piReason === "quit" && !run.ctx.hasUI ? "other" : endReasons[piReason];
  await invokeIfMatched(run, reason, { reason });
}

const runners: Record<ClaudeHookEvent, (run: HookRun) => Promise<unknown>> = {
  SessionStart: runSessionStart,
  UserPromptSubmit: runUserPromptSubmit,
  PreToolUse: runPreToolUse,
  PostToolUse: runPostToolUse,
  PostToolUseFailure: runPostToolUse,
  Stop: runStop,
  SubagentStop: runStop,
  PreCompact: runPreCompact,
  SessionEnd: runSessionEnd,
};

const mainSessionEvents: ClaudeHookEvent[] = ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"];

/** Runs a hook that has Claude Code's protocol. Returns the result for Pi's event, or `{ context }` for the model. */
export async function runClaudeHook(run: HookRun): Promise<unknown> {
  const event = getClaudeEvent(run.planned.capability) as ClaudeHookEvent;
  const isSkipped =
    getSubagentName(run.activation.runtime.env) === undefined
      ? event === "SubagentStop"
      : mainSessionEvents.includes(event);
  return isSkipped ? undefined : runners[event](run);
}
