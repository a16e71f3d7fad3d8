import type {
  BeforeAgentStartEventResult,
  ExtensionContext,
  ToolCallEvent,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import type { HookModule } from "../../api/modules.ts";
import { messageOf, ProblemError, toSentence } from "../../base/problems.ts";
import { withTimeout } from "../../base/timeout.ts";
import type { Locations } from "../../config/locations.ts";
import { createTextResult, getResultText, isContentPart } from "../../pi/tool.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Capability } from "../../plugins/capability.ts";
import { redactResult } from "../../runtime/redact-errors.ts";
import type { HookHandler } from "../../runtime/tool-hooks/call-hooks.ts";
import { appendText, listGuardedFiles } from "../../shell/tool-calls.ts";
import { UnparsableCommandError } from "../../shell/unparsable-command-error.ts";
import type { Activation } from "../kind.ts";
import { blockUnlessRepair, formatFailureReason, formatWithheldResult, isRepairCall } from "./failed-guard.ts";
import { getHookTimeoutMs } from "./hook-run.ts";
import { type CallMatcher, createCallMatcher } from "./match.ts";
import { HookObserver } from "./observer.ts";

export interface ActiveHook {
  capability: Capability<"hook">;
  handler: HookHandler;
}

// Cached, because Node resolves the module again on each `import()`.
let commandModule: Promise<typeof import("./command.ts")> | undefined;
let claudeModule: Promise<typeof import("./claude/events.ts")> | undefined;

function assertValidPatch(patch: unknown): void {
  const { content = [] } = (patch ?? {}) as { content?: unknown };
  if (Array.isArray(content) && content.every(isContentPart)) return;
  throw new Error('The returned "content" must be a list of parts, such as [{ type: "text", text: "…" }].');
}

/** Applies the size limit and the guards to the message that a `before_agent_start` hook adds. */
async function prepareStartMessage(result: unknown, ctx: ExtensionContext, { runtime }: Activation): Promise<unknown> {
  const { message } = (result ?? {}) as BeforeAgentStartEventResult;
  if (!message?.content) return result;
  const parts = typeof message.content === "string" ? createTextResult(message.content).content : message.content;
  const text = await runtime.toolHooks.prepareMessage(getResultText({ content: parts }), ctx);
  const images = parts.filter(({ type }) => type !== "text");
  const content = images.length === 0 ? text : [...(text ? createTextResult(text).content : []), ...images];
  return { ...(result as object), message: { ...message, content } };
}

export function createHookMatcher(
  { event, match, message, guard }: Capability<"hook">,
  locations: Locations,
): CallMatcher {
  const isGuard = guard || (event === "tool_call" && Boolean(message));
  return match ? createCallMatcher(match, locations, isGuard ? listGuardedFiles : undefined) : () => true;
}

/** Returns a handler that applies the hook's `match`, `timeoutMs` and `onError`. The handler never throws. */
export function createHookHandler(planned: PlannedCapability<"hook">, activation: Activation): HookHandler {
  const { pi, runtime } = activation;
  const { id, event: name, message = "", module, command, protocol, guard } = planned.capability;
  const blocksByDefault = name === "tool_call" ? guard || !protocol : guard && name === "tool_result";
  const { onError = blocksByDefault ? "block" : "warn" } = planned.capability;
  let matches: CallMatcher | undefined;

  const applyMessage = (event: ToolCallEvent | ToolResultEvent): unknown => {
    if (event.type === "tool_call") return { block: true, reason: `BLOCKED by ${id}: ${message}` };
    return event.isError ? undefined : appendText(event, `[${id}] ${message}`);
  };

  const runCommand = async (
    event: object,
    ctx: ExtensionContext,
    observer: HookObserver,
    callSignal?: AbortSignal,
  ): Promise<unknown> => {
    // At shutdown the session signal is already aborted.
    const signals = name === "session_shutdown" ? [] : [runtime.lifetime.signal, callSignal ?? []].flat();
    const run = { planned, activation, event, ctx };
    if (protocol) {
      claudeModule ??= import("./claude/events.ts");
      // The timeout applies to each start of the command, and not to the time that the user takes to answer.
      return (await claudeModule).runClaudeHook({
        ...run,
        signal: AbortSignal.any(signals),
        onMatch: () => observer.recordStart(),
      });
    }
    commandModule ??= import("./command.ts");
    const { runCommandHook } = await commandModule;
    return withTimeout(`Hook ${id}`, getHookTimeoutMs(planned), (timeoutSignal) =>
      runCommandHook({ ...run, signal: AbortSignal.any([...signals, timeoutSignal]) }),
    );
  };

  const runHook = async (
    event: unknown,
    ctx: ExtensionContext,
    observer: HookObserver,
    callSignal?: AbortSignal,
  ): Promise<unknown> => {
    const { failure } = planned.capability;
    // A Claude Code hook has further conditions, and reports its own match.
    if (failure || !protocol) observer.recordStart();
    if (failure) return blockUnlessRepair(id, failure, event as ToolCallEvent, runtime.workspace.config.cwd);
    if (command) return runCommand((event ?? {}) as object, ctx, observer, callSignal);
    if (!module) return applyMessage(event as ToolCallEvent | ToolResultEvent);
    const run = await runtime.loadFunction<HookModule>(planned);
    const result = await withTimeout(`Hook ${id}`, getHookTimeoutMs(planned), (timeoutSignal) => {
      // At shutdown the session signal is already aborted, so the hook gets only the timeout signal.
      const extra = { pi: ctx, piApi: pi, ...(name === "session_shutdown" && { signal: timeoutSignal }) };
      return run(event as never, runtime.contexts.create(planned, extra, timeoutSignal, callSignal));
    });
    return redactResult(planned, result, event);
  };

  const handleEvent = async (
    event: unknown,
    ctx: ExtensionContext,
    observer: HookObserver,
    signal?: AbortSignal,
  ): Promise<unknown> => {
    let callSignal = signal;
    try {
      callSignal ??= ctx.signal;
      // Created inside the `try`, so that a guard with an unusable `match` fails closed.
      matches ??= createHookMatcher(planned.capability, runtime.workspace.config);
      if (!(await matches(event as ToolCallEvent, (key) => observer.recordMismatch(key)))) return undefined;
      const result = await runHook(event, ctx, observer, callSignal);
      if (name === "tool_result") assertValidPatch(result);
      return name === "before_agent_start" ? await prepareStartMessage(result, ctx, activation) : result;
    } catch (error) {
      const isHookError = !(error instanceof UnparsableCommandError);
      const isCancelled = callSignal?.aborted && error === callSignal.reason;
      if (!isCancelled) observer.recordFailure();
      if (isHookError && !isCancelled) {
        runtime.reporter.reportFailure(planned, error, { duringShutdown: name === "session_shutdown" });
      }
      if (onError === "warn") return undefined;
      const brokenFiles =
        error instanceof ProblemError && error.problem.code === "capability-failed" ? [error.problem.file] : [];
      if (name === "tool_call" && isRepairCall(event as ToolCallEvent, brokenFiles, runtime.workspace.config.cwd))
        return undefined;
      if (name === "input") return { action: "handled" };
      const cause = toSentence(messageOf(error)) + (isHookError ? " Tell the user." : "");
      return name === "tool_call"
        ? { block: true, reason: formatFailureReason(id, cause) }
        : {
            isError: true,
            content: [{ type: "text", text: formatWithheldResult(id, cause, event as ToolResultEvent) }],
          };
    }
  };

  return async (event, ctx, signal) => {
    const observer = new HookObserver(planned.capability, runtime, event);
    const result = await handleEvent(event, ctx, observer, signal);
    observer.recordEnd(result);
    return result;
  };
}
