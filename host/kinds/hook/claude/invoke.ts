import type { McpServerName } from "../../../base/claude-tools.ts";
import { withTimeout } from "../../../base/timeout.ts";
import { listActiveCapabilities } from "../../../plan/queries.ts";
import type { Runtime } from "../../../runtime/runtime.ts";
import { createHookMessage } from "../continuations.ts";
import { getHookTimeoutMs, type HookRun } from "../hook-run.ts";
import { runProgram } from "../program.ts";
import { getClaudeEvent, getSubagentName } from "./entry.ts";
import { createLaunch } from "./launch.ts";
import { type Decision, parseOutput } from "./output.ts";
import { Transcript } from "./transcript.ts";

/** How often background hooks may start a turn after one message of the user. */
const maxWakeCount = 8;

interface SessionState {
  servers: McpServerName[];
  transcript: Transcript;
  wakeCount: number;
}

const sessionStates = new WeakMap<Runtime, SessionState>();

export function getSessionState({ activation: { pi, runtime } }: HookRun): SessionState {
  return sessionStates.getOrInsertComputed(runtime, () => {
    const servers = listActiveCapabilities(runtime.workspace.plan, "mcp-server");
    const state = { servers, transcript: new Transcript(), wakeCount: 0 };
    runtime.afterClose(() => state.transcript.remove());
    pi.on("input", () => {
      state.wakeCount = 0;
    });
    return state;
  });
}

async function runCommand(run: HookRun, fields: object, signal: AbortSignal): Promise<Decision> {
  run.onMatch?.();
  const { planned, ctx } = run;
  const { runtime } = run.activation;
  const { config } = runtime.workspace;
  const { id } = planned.capability;
  const { transcript, servers } = getSessionState(run);
  const sessionId = ctx.sessionManager.getSessionId();
  const transcriptPath = transcript.update(ctx, servers);
  const agentName = getSubagentName(runtime.env);
  const hookEventName = getClaudeEvent(planned.capability);
  const input = {
    session_id: sessionId,
    transcript_path: transcriptPath,
    cwd: config.cwd,
    permission_mode: "default",
    hook_event_name: hookEventName,
    ...(agentName !== undefined && { agent_id: sessionId, agent_type: agentName }),
    ...(hookEventName === "SubagentStop" && { agent_transcript_path: transcriptPath }),
    ...fields,
  };
  const call = { ...createLaunch(planned, config), cwd: config.cwd, input };
  const result = await withTimeout(`Hook ${id}`, getHookTimeoutMs(planned), (timeoutSignal) =>
    runProgram(planned, runtime, { ...call, signal: AbortSignal.any([signal, timeoutSignal]) }),
  );
  const decision = parseOutput(result);
  if (decision.systemMessage) runtime.reporter.notify(`${id}: ${decision.systemMessage}`, "warning");
  if (decision.stopReason) runtime.reporter.notify(`${id} stopped the run: ${decision.stopReason}`, "warning");
  return decision;
}

async function runInBackground(run: HookRun, fields: object): Promise<void> {
  const { planned, ctx } = run;
  const { pi, runtime } = run.activation;
  const { id, claude } = planned.capability;
  const { blockReason, additionalContext } = await runCommand(run, fields, runtime.lifetime.signal);
  const feedback = (claude?.asyncRewake && blockReason) || undefined;
  const text = feedback ?? additionalContext;
  if (!text) return;
  const message = createHookMessage(`[${id}] ${await runtime.toolHooks.prepareMessage(text, ctx)}`, Boolean(feedback));
  const wakes = feedback !== undefined && getSessionState(run).wakeCount++ < maxWakeCount;
  pi.sendMessage(message, wakes ? { deliverAs: "followUp", triggerTurn: true } : { deliverAs: "nextTurn" });
}

/** Runs the hook with the event's own input `fields`. A background hook decides nothing. */
export async function invokeHook(run: HookRun, fields: object): Promise<Decision> {
  const { planned, activation, signal } = run;
  const { event, claude } = planned.capability;
  if (event === "session_shutdown" || !(claude?.async || claude?.asyncRewake)) return runCommand(run, fields, signal);
  runInBackground(run, fields).catch((error: unknown) => {
    activation.runtime.statistics.getCapabilityCounters(planned.capability.id).failures++;
    activation.runtime.reporter.reportFailure(planned, error);
  });
  return {};
}
