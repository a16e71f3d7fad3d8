import { endsRun, isRecord, messageOf, recordUsage, truncateText } from "@cratis/pi";
import type { Child } from "./child-request.ts";
import { type AssistantMessage, type ChildEvent, getReply, isFinalReply } from "./events.ts";
import { type AgentJob, launchAgent, type SubagentContext } from "./launch.ts";
import type { ActiveRun, AgentRun } from "./registry.ts";
import { getMessageText } from "./transcript.ts";

/**
 * How long a child has to exit: after its run ends, and after a final reply, when an extension of Pi 0.73 may still
 * continue the run.
 */
const exitTimeoutMs = { afterRun: 2000, afterAnswer: 30_000 };
/** Pi 1.x runs the end-of-run checks, such as a build, after `agent_end`. */
const continuationEvents = ["agent_start", "turn_start", "auto_retry_start", "agent_end"];
const maxErrorLength = 2000;
const maxActivityLength = 80;
const maxRecentCalls = 5;
const userStopMessage = "The user cancelled the task. Do not start it again unless the user asks.";

function recordReply(run: AgentRun, reply: AssistantMessage, context: SubagentContext): void {
  const { provider, model, usage, stopReason } = reply;
  if (stopReason === "aborted") return;
  run.output = getMessageText(reply) || run.output;
  run.model = `${provider}/${model}`;
  run.usage.turns += 1;
  run.usage.input += usage.input + usage.cacheRead + usage.cacheWrite;
  run.usage.output += usage.output;
  run.usage.cost += usage.cost.total;
  if (context.sessionSignal.aborted) return;
  recordUsage(context.piApi, { kind: "subagent", provider, model, usage, note: run.agent });
}

/**
 * Calls `onEvent` for each event and returns the last reply. Terminates a `child` that has finished but does not exit.
 */
async function consumeEvents(
  child: Child,
  onEvent: (event: ChildEvent) => void,
): Promise<AssistantMessage | undefined> {
  let lastReply: AssistantMessage | undefined;
  let exitTimer: NodeJS.Timeout | undefined;
  const resetExitTimer = (delayMs?: number): void => {
    clearTimeout(exitTimer);
    if (delayMs) exitTimer = setTimeout(child.end, delayMs).unref();
  };
  for await (const event of child.events) {
    const reply = getReply(event);
    lastReply = event.type === "turn_start" ? undefined : (reply ?? lastReply);
    const isRecovering = event.type === "compaction_start" && !isFinalReply(lastReply);
    if (endsRun(event)) resetExitTimer(exitTimeoutMs.afterRun);
    else if (isRecovering || continuationEvents.includes(event.type)) resetExitTimer(undefined);
    else if (isFinalReply(reply)) resetExitTimer(exitTimeoutMs.afterAnswer);
    onEvent(event);
  }
  return lastReply;
}

/** Shows the main argument of a built-in tool, and any other arguments as JSON. */
function formatActivity({ toolName, args }: ChildEvent): string {
  const mainArgument = isRecord(args) && (args.command ?? args.pattern ?? args.path);
  const summary = typeof mainArgument === "string" ? mainArgument : JSON.stringify(args);
  return truncateText(`${toolName} ${summary}`, maxActivityLength).replace(/\s+/g, " ");
}

/** Updates `active` from one of its child's events. Returns whether the event changed what is shown. */
function recordEvent(active: ActiveRun, event: ChildEvent, context: SubagentContext): boolean {
  const { run, unreadMessages, recentCalls } = active;
  const reply = getReply(event);
  if (reply) recordReply(run, reply, context);
  if (event.type === "message_end" && event.message?.role === "user") {
    if (getMessageText(event.message) === unreadMessages[0]) unreadMessages.shift();
  }
  if (event.type !== "tool_execution_start") return reply !== undefined;
  run.activity = formatActivity(event);
  if (recentCalls.push(run.activity) > maxRecentCalls) recentCalls.shift();
  return true;
}

async function executeJob(
  job: AgentJob,
  active: ActiveRun,
  context: SubagentContext,
  onChange: () => void,
): Promise<void> {
  const { run } = active;
  const initialTurns = run.usage.turns;
  const child = await launchAgent(job, run.transcript, context);
  const { timeoutSeconds } = context.options;
  const timeoutSignal = AbortSignal.timeout(timeoutSeconds * 1000);
  timeoutSignal.addEventListener("abort", child.end);
  try {
    active.child = child;
    for (const text of active.unreadMessages) child.sendMessage(text);
    const lastReply = await consumeEvents(child, (event) => recordEvent(active, event, context) && onChange());
    const endReport = await child.ended;
    if (lastReply?.stopReason === "length") run.output += "\n[The answer was truncated at the model's output limit.]";
    if (timeoutSignal.aborted)
      throw new Error(
        `The task timed out after ${timeoutSeconds} s ("timeoutSeconds"). Give the agent a smaller task.`,
      );
    for (const error of await child.errors) run.output += `\n[Error: ${truncateText(error, maxErrorLength)}]`;
    if (isFinalReply(lastReply)) return;
    const { maxTurns = Number.POSITIVE_INFINITY } = job.agent;
    if (run.usage.turns - initialTurns >= maxTurns && lastReply?.stopReason !== "error")
      throw new Error(`It reached its turn limit (${maxTurns}). To continue it, give "id": ${run.id} and a "task".`);
    throw new Error(lastReply?.errorMessage ?? endReport);
  } finally {
    active.child = undefined;
    timeoutSignal.removeEventListener("abort", child.end);
    await child.end();
  }
}

/** Runs `job` and updates `active.run`. A failure is recorded in its `error`, not thrown. */
export async function runJob(
  job: AgentJob,
  active: ActiveRun,
  callContext: SubagentContext,
  onChange: () => void,
): Promise<void> {
  const { run, controller, unreadMessages } = active;
  const context = { ...callContext, signal: AbortSignal.any([callContext.signal, controller.signal]) };
  run.status = "running";
  onChange();
  try {
    await executeJob(job, active, context, onChange);
    // A steering message that arrived after the child's last turn continues the run.
    while (unreadMessages.length > 0) {
      await executeJob({ ...job, task: unreadMessages.splice(0).join("\n\n") }, active, context, onChange);
    }
    run.status = "done";
  } catch (error) {
    run.status = controller.signal.aborted ? "stopped" : "failed";
    const cancellation = controller.signal.reason === "user" ? userStopMessage : "The task was cancelled.";
    run.error = context.signal.aborted ? cancellation : messageOf(error);
  }
  run.activity = undefined;
  onChange();
}
