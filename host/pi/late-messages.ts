// The adapter for messages that are not ready when a tool call returns.
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Message } from "./adapter.ts";
import { watchIdle } from "./idle.ts";

/** With `startsTurn: false`, an idle Pi only adds `text` to the conversation. A string starts a turn. */
export type LateMessage = string | { text: string; startsTurn: boolean };

/** Call it during a run. `message` must not reject; if it resolves to `undefined`, there is nothing to send. */
export type LateSender = (message: Promise<LateMessage | undefined>) => void;

const getText = (message: LateMessage | undefined): string | undefined =>
  typeof message === "object" ? message.text : message;

const compactionPollMs = 250;

/** Sends each text when it is ready. Without a UI, Pi would exit after the run, so its end waits for the next text. */
function createDirectSender(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  customType: string,
  signal: AbortSignal,
): LateSender {
  const pending = new Set<Promise<unknown>>();
  const isIdle = watchIdle(pi, ctx);
  let sentCount = 0;
  pi.on("agent_end", async ({ messages }) => {
    const stopReason = messages.findLast((message) => message.role === "assistant")?.stopReason;
    if (ctx.hasUI || stopReason === "error" || stopReason === "aborted") return;
    const initialCount = sentCount;
    while (pending.size > 0 && sentCount === initialCount) await Promise.race(pending);
  });
  async function send(message: LateMessage | undefined): Promise<void> {
    const content = getText(message);
    while (!signal.aborted && ctx.isIdle() && !isIdle()) await sleep(compactionPollMs);
    if (content === undefined || signal.aborted) return;
    sentCount += 1;
    const triggerTurn = typeof message !== "object" || message.startsTurn;
    pi.sendMessage({ customType, content, display: true }, { deliverAs: "steer", triggerTurn });
  }
  return (message) => {
    const sent: Promise<unknown> = message.then(send).finally(() => pending.delete(sent));
    pending.add(sent);
  };
}

/**
 * Without a UI, Pi 0.73 waits for no handler at the end of a run. So an empty follow-up is queued in advance, and the
 * request that carries it waits in `context` until the follow-up is filled with every pending text.
 */
function createPlaceholderSender(pi: ExtensionAPI, customType: string): LateSender {
  const pending: Promise<string | undefined>[] = [];
  const contents = new Map<unknown, Promise<string>>();
  const collectTexts = async (): Promise<string> =>
    (await Promise.all(pending.splice(0))).filter(Boolean).join("\n\n") || "No background work is left.";
  async function fillPlaceholder(message: Message): Promise<void> {
    if (message.role !== "custom" || message.customType !== customType || message.content !== "") return;
    message.content = await contents.getOrInsertComputed(message.details, collectTexts);
  }
  // Pi stores the message after this event, and passes a copy of it to `context`.
  pi.on("message_start", ({ message }) => fillPlaceholder(message));
  pi.on("context", async ({ messages }) => {
    for (const message of messages) await fillPlaceholder(message);
    return { messages };
  });
  return (message) => {
    if (pending.push(message.then(getText)) > 1) return;
    pi.sendMessage({ customType, content: "", display: true, details: crypto.randomUUID() }, { deliverAs: "followUp" });
  };
}

/** Returns a function that gives the model a text once it is ready, until `signal` aborts. `pi -p` waits for it. */
export const createLateSender = (
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  customType: string,
  signal: AbortSignal,
): LateSender =>
  ctx.mode || ctx.hasUI ? createDirectSender(pi, ctx, customType, signal) : createPlaceholderSender(pi, customType);
