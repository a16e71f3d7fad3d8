// The adapter for `agent_before_settle`, which Pi 0.73 does not have.
import { setImmediate } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isTerminal } from "./terminal.ts";

export interface HookMessage {
  customType: string;
  content: string;
  display: boolean;
}

/** Receives a run that has ended without an abort or an error. Returns the messages with which it continues. */
export type SettleHandler = (
  event: object,
  ctx: ExtensionContext,
  state: { canContinue: boolean; signal: AbortSignal },
) => Promise<HookMessage[]>;

/** Escape, in the legacy and the Kitty keyboard protocols. */
const escapeSequences = ["\x1b", "\x1b[27u", "\x1b[27;1u"];

/** Calls `handler` with a signal that `controller` or the Escape key aborts. Pi has no signal between two runs. */
async function runInterruptibly(
  ctx: ExtensionContext,
  controller: AbortController,
  handler: (signal: AbortSignal) => Promise<HookMessage[]>,
): Promise<HookMessage[]> {
  const onInput = (data: string): undefined => void (escapeSequences.includes(data) && controller.abort());
  using disposables = new DisposableStack();
  if (isTerminal(ctx)) disposables.defer(ctx.ui.onTerminalInput(onInput));
  const messages = await handler(controller.signal);
  return controller.signal.aborted ? [] : messages;
}

/** Pi 0.73 does not wait for `agent_end`, and without a UI it shuts down as soon as the run has ended. */
function emulateBeforeSettle(pi: ExtensionAPI, { hasUI }: ExtensionContext, handler: SettleHandler): () => unknown {
  let controller: AbortController | undefined;
  let run: { ctx: ExtensionContext; checked: PromiseWithResolvers<void> } | undefined;
  // A new prompt's tool calls would wait for the handler.
  pi.on("input", () => controller?.abort());
  pi.on("agent_start", (_event, ctx) => {
    run = { ctx, checked: Promise.withResolvers() };
  });
  pi.on("agent_end", async ({ messages }, ctx) => {
    using disposables = new DisposableStack();
    disposables.adopt(run, (ended) => ended?.checked.resolve());
    const { stopReason } = messages.findLast((message) => message.role === "assistant") ?? {};
    if (stopReason === "aborted" || stopReason === "error") return;
    controller = new AbortController();
    const event = { type: "agent_before_settle", outcome: "completed" };
    const replies = await runInterruptibly(ctx, controller, async (signal) => {
      // A message that is sent before the run has become idle starts no turn.
      await setImmediate();
      return handler(event, ctx, { canContinue: hasUI, signal });
    });
    for (const [index, reply] of replies.entries()) {
      pi.sendMessage(reply, { deliverAs: "followUp", triggerTurn: index === replies.length - 1 });
    }
  });
  return () => !hasUI && run?.ctx.isIdle() && run.checked.promise;
}

/** Calls `handler` before each run settles. Returns a function that the session's shutdown must await first. */
export function addSettleHandler(
  pi: ExtensionAPI,
  startContext: ExtensionContext,
  handler: SettleHandler,
): () => unknown {
  if (!startContext.mode) return emulateBeforeSettle(pi, startContext, handler);
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return undefined;
    const messages = await runInterruptibly(ctx, new AbortController(), (signal) =>
      handler(event, ctx, { canContinue: true, signal }),
    );
    const entries = messages.map((message) => ({ type: "custom_message" as const, ...message }));
    return entries.length > 0 ? { entries: [...event.entries, ...entries], continue: true } : undefined;
  });
  return () => undefined;
}
