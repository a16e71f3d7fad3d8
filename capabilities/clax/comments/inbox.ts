import { EventEmitter, once } from "node:events";
import { type Context, watchIdle } from "@cratis/pi";
import { type FeedbackBatch, getCommentIds, maxPageLength, measurePage, mergeBatches } from "./feedback-batch.ts";
import { HistoryWatcher } from "./history-watcher.ts";

type InboxContext = Pick<Context, "pi" | "piApi" | "sessionSignal" | "notify" | "onShutdown">;

interface PendingBatch {
  batch: FeedbackBatch;
  attemptCount: number;
  /** The earliest time of the next send attempt, in epoch milliseconds. */
  nextAttemptAt: number;
  /** Whether a tool call has taken the batch for a result that is not yet in the history. */
  isInResult: boolean;
}

const idleCheckIntervalMs = 25;
/** Doubles with each attempt. */
const initialRetryDelayMs = 2_000;
/** An extension may rewrite or drop messages, so after this many attempts a batch waits for a tool result. */
const maxSendAttempts = 7;

const canSend = ({ attemptCount, batch, isInResult }: PendingBatch): boolean =>
  !isInResult && attemptCount < maxSendAttempts && batch.text !== "";

/** Returns the first `entries` that fit in one message or tool result, and at least one. */
function takePage(entries: PendingBatch[]): PendingBatch[] {
  let length = 0;
  const endIndex = entries.findIndex(({ batch }, index) => {
    length += measurePage(batch);
    return index > 0 && length > maxPageLength;
  });
  return endIndex < 0 ? entries : entries.slice(0, endIndex);
}

/** A tool result may have secrets redacted from the text, so it is also recognized by its comment IDs. */
function isBatchInText({ batch, isInResult, attemptCount }: PendingBatch, text: string): boolean {
  const ids = getCommentIds(batch);
  if (ids.length > 0 && batch.answers.length === 0 && ids.every((id) => text.includes(id))) return true;
  return (isInResult || attemptCount > 0) && text.includes(batch.text);
}

/**
 * Buffers feedback until it is in the session's history. Pi's own queue is not used while Pi is busy, because an abort clears
 * that queue and `waitForFeedback` cannot read it.
 */
export class Inbox {
  readonly history: HistoryWatcher;
  #pending: PendingBatch[] = [];
  #timer: NodeJS.Timeout | undefined;
  readonly #arrivals = new EventEmitter();
  readonly #isPiIdle: () => boolean;
  readonly #context: InboxContext;

  constructor(context: InboxContext) {
    this.#context = context;
    this.#isPiIdle = watchIdle(context.piApi, context.pi);
    // A result that an abort or an extension has discarded is not in the history, so its feedback is sent again.
    context.piApi.on("agent_end", () => {
      this.history.checkHistory();
      for (const entry of this.#pending) entry.isInResult = false;
      this.#sendWhenIdle();
    });
    // Without a UI, Pi exits instead of becoming idle, so send at the end of the final assistant message.
    context.piApi.on("message_end", ({ message }, { hasUI }) => {
      if (!hasUI && message.role === "assistant" && message.stopReason === "stop")
        this.#sendFollowUp({ isRunEnding: true });
    });
    // After the handler above: on Pi 0.73, each earlier `message_end` handler delays the follow-up at the end of a run.
    this.history = new HistoryWatcher(context);
    context.onShutdown(() => this.#close());
  }

  /** Whether no batch is waiting for a message or a tool result. */
  get isEmpty(): boolean {
    return this.#pending.every(({ isInResult }) => isInResult);
  }

  get waitingCommentCount(): number {
    return this.#pending.reduce((sum, { batch, isInResult }) => sum + (isInResult ? 0 : batch.feedback.length), 0);
  }

  /** Adds `batch`, and calls `onStored` once it is in the session's history. */
  add(batch: FeedbackBatch, onStored: () => void): void {
    const entry = { batch, attemptCount: 0, nextAttemptAt: 0, isInResult: false };
    this.#pending.push(entry);
    this.history.expectContent({
      matches: (text) => isBatchInText(entry, text),
      onStored: () => {
        this.#pending = this.#pending.filter((other) => other !== entry);
        onStored();
      },
    });
    this.#arrivals.emit("arrival");
    this.#sendWhenIdle();
  }

  waitForArrival(signal: AbortSignal): Promise<unknown> {
    return once(this.#arrivals, "arrival", { signal });
  }

  /** Returns the next page of batches, for a tool result. */
  takeForResult(): FeedbackBatch[] {
    const entries = takePage(this.#pending.filter(({ isInResult }) => !isInResult));
    for (const entry of entries) entry.isInResult = true;
    return entries.map(({ batch }) => batch);
  }

  #sendWhenIdle(): void {
    clearTimeout(this.#timer);
    if (this.#context.sessionSignal.aborted || !this.#pending.some(canSend)) return;
    try {
      if (this.#isPiIdle()) this.#sendFollowUp();
    } catch {
      // Pi throws after it has replaced the session, and an uncaught error in a timer would terminate the process.
      return;
    }
    this.#timer = setTimeout(() => this.#sendWhenIdle(), idleCheckIntervalMs).unref();
  }

  /** Pi drops a rejected message silently, so a batch stays pending until it is in the history. */
  #sendFollowUp({ isRunEnding = false } = {}): void {
    this.history.checkHistory();
    const sendable = takePage(this.#pending.filter(canSend));
    // Pi may still be starting the turn for the last attempt, and Pi 0.73 drops a second message during that time.
    if (sendable.length === 0 || sendable.some(({ nextAttemptAt }) => nextAttemptAt > Date.now())) return;
    for (const entry of sendable) entry.nextAttemptAt = Date.now() + initialRetryDelayMs * 2 ** entry.attemptCount++;
    const { text, images } = mergeBatches(sendable.map(({ batch }) => batch));
    const { piApi } = this.#context;
    const content = [{ type: "text" as const, text }, ...images];
    // A user message is queued only after every `input` handler has run, which is too late for the end of a run.
    if (isRunEnding) piApi.sendMessage({ customType: "clax", content, display: true }, { deliverAs: "followUp" });
    else piApi.sendUserMessage(content, { deliverAs: "followUp" });
  }

  /** Tells the user which pages have undelivered comments. */
  #close(): void {
    clearTimeout(this.#timer);
    this.history.checkHistory();
    const { feedback } = mergeBatches(this.#pending.map(({ batch }) => batch));
    const pageUrls = new Set(feedback.map(({ url, artifact_id }) => url ?? artifact_id));
    if (pageUrls.size === 0) return;
    this.#context.notify(
      `The session ended before the agent saw new comments on ${[...pageUrls].join(", ")}. Resume the session to deliver them.`,
      "warning",
    );
  }
}
