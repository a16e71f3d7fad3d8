import type { Context } from "@cratis/pi";
import { raceWithSignal } from "@cratis/pi";
import type { ClaxHome } from "../discovery/home.ts";
import type { StartMode } from "../discovery/options.ts";
import type { ClaxOptions } from "../session/client.ts";
import type { Connection } from "../session/connection.ts";
import type { ToolCall } from "../session/tool-call.ts";
import type { HttpResponse } from "../transport/http.ts";
import { type RequestOptions, sessionRoute } from "../transport/request.ts";
import { parseResponseBody } from "../transport/responses.ts";
import { raceWithCancellation, sleepUnlessAborted } from "../transport/timeouts.ts";
import { localizeClips } from "./clips.ts";
import {
  attachClipImages,
  type FeedbackBatch,
  type FeedbackPage,
  getCommentIds,
  paginateFeedback,
} from "./feedback-batch.ts";
import { FeedbackJournal } from "./feedback-journal.ts";
import { Inbox } from "./inbox.ts";

const feedbackRoute = `${sessionRoute}/feedback`;
const pollSeconds = 50;
/** A `wait` poll is never aborted, so this is how long one can outlast its tool call. */
const waitPollSeconds = 5;
const retryDelayMs = 5_000;
const minPollDurationMs = 1_000;
const maxIdsPerAcknowledgement = 500;

/** Delivers comments to the model through the inbox: as follow-up messages, in tool results, or to a waiting tool. */
export class FeedbackReceiver {
  /** The IDs of the comments that are delivered to the model or pending in the inbox. */
  readonly seenCommentIds = new Set<string>();
  readonly home: ClaxHome;
  readonly connection: Connection;
  readonly #inbox: Inbox;
  readonly #sessionSignal: AbortSignal;

  readonly #journal: FeedbackJournal;
  /** The number of pages that were received, and whose acknowledgement has not completed. */
  #unacknowledgedCount = 0;
  /** Settles when the pages that were received so far have their clips, and are in the inbox. */
  #enqueuing: Promise<void> = Promise.resolve();
  #isRunning = false;
  #activeWaitCount = 0;
  #retryDelay = new AbortController();

  constructor(home: ClaxHome, connection: Connection, context: Context<ClaxOptions>) {
    this.home = home;
    this.connection = connection;

    this.#journal = new FeedbackJournal(context);
    this.#inbox = new Inbox(context);
    this.#sessionSignal = context.sessionSignal;
  }

  /** Whether the inbox has feedback that the model has not received. */
  get hasPendingFeedback(): boolean {
    return !this.#inbox.isEmpty;
  }

  get waitingCommentCount(): number {
    return this.#inbox.waitingCommentCount;
  }

  /** Starts the follow-up loop, which runs until the session ends. A later call cancels the loop's retry delay. */
  startPolling(start: StartMode): void {
    if (!this.#isRunning) void this.#runPollingLoop();
    // The loop itself connects with "none". Cancelling the delay then would cause a busy loop against a failing
    // server.
    else if (start !== "none") this.#cancelRetryDelay();
    this.#isRunning = true;
  }

  /** Returns the feedback sent since the last tool call. Polling errors are ignored. */
  async collectFeedback(call: ToolCall): Promise<FeedbackBatch[]> {
    // A comment that is still in the inbox is unacknowledged, and the server would resend it after two minutes.
    const resends = this.#unacknowledgedCount > 0 ? false : undefined;
    const polling = this.#pollForCall(call, { tier: "piggyback", wait: 0, resends });
    // The follow-up poll may have taken a comment whose clip is still being read.
    const receiving = polling.finally(() => this.#enqueuing);
    await raceWithSignal(receiving, call.context.signal).catch(() => undefined);
    return this.#takeForResult(call);
  }

  /** Waits up to `seconds` for feedback. Returns immediately if the inbox is not empty. */
  async waitForFeedback(
    call: ToolCall,
    seconds: number,
    artifact?: string,
  ): Promise<{ waited: number; batches: FeedbackBatch[] }> {
    let waited = 0;
    if (this.#inbox.isEmpty) {
      const startedAt = Date.now();
      const raceController = new AbortController();
      const polling = this.#suspendPollingDuring(async () => {
        await call.connect();
        for (let total = 0; ;) {
          const wait = Math.min(seconds - total, waitPollSeconds);
          const { isEmpty, waited_s = 0 } = await this.#pollForCall(call, { tier: "wait", wait, artifact });
          total += waited_s;
          if (!isEmpty || waited_s === 0 || total >= seconds || raceController.signal.aborted) return total;
        }
      });
      // The follow-up poll may receive a comment just before the `wait` poll reaches the server.
      const inboxEvent = this.#inbox.waitForArrival(raceController.signal).then(() => sleepUnlessAborted(0));
      const race = raceWithCancellation(Promise.race([polling, inboxEvent]), call.context.signal);
      waited = (await race.finally(() => raceController.abort())) ?? Math.floor((Date.now() - startedAt) / 1000);
    }
    return { waited, batches: this.#takeForResult(call) };
  }

  /** Acknowledges the comments in `ids` once a tool result that has all of them is in the session's history. */
  acknowledgeWhenStored(ids: string[]): void {
    if (ids.length === 0) return;
    this.#inbox.history.expectContent({
      matches: (text) => ids.every((id) => text.includes(id)),
      onStored: () => void this.#acknowledgeComments(ids),
    });
  }

  /** Acknowledges the outcome of question `id` once a tool result that has it is in the session's history. */
  acknowledgeAnswerWhenStored(id: string): void {
    this.#inbox.history.expectContent({
      matches: (text) => text.includes(id),
      onStored: () => this.#acknowledgeAnswers([id]),
    });
  }

  get #isEmbedded(): boolean {
    return this.connection.current?.endpoint.kind === "embedded";
  }

  /**
   * Polls ignore the tool call's signal, because an abort would lose a response that is in transit. With `ack=false`,
   * which only the embedded server has, the server keeps a comment until the client acknowledges it.
   */
  #createPollOptions(query: RequestOptions["query"]): RequestOptions {
    return { query: { ...query, ack: this.#isEmbedded ? false : undefined }, signal: this.#sessionSignal };
  }

  #pollForCall(call: ToolCall, query: RequestOptions["query"]): Promise<{ waited_s?: number; isEmpty: boolean }> {
    return this.#receiveFeedback(call.send("GET", feedbackRoute, this.#createPollOptions(query)));
  }

  #takeForResult(call: ToolCall): FeedbackBatch[] {
    return call.context.signal.aborted ? [] : this.#inbox.takeForResult();
  }

  async #acknowledgeComments(ids: string[]): Promise<void> {
    const requests = [];
    for (let offset = 0; offset < ids.length; offset += maxIdsPerAcknowledgement) {
      const comment_ids = ids.slice(offset, offset + maxIdsPerAcknowledgement);
      requests.push(this.connection.postInBackground(`${feedbackRoute}/ack`, { comment_ids }));
    }
    await Promise.all(requests);
  }

  #acknowledgeAnswers(question_ids: string[]): void {
    void this.connection.postInBackground(`${feedbackRoute}/ack`, { question_ids });
  }

  async #receiveFeedback(polling: Promise<HttpResponse>): Promise<{ waited_s?: number; isEmpty: boolean }> {
    const response = parseResponseBody(await polling);
    for (const { comment_id } of response.feedback ?? []) this.seenCommentIds.add(comment_id);
    const pages = paginateFeedback(await localizeClips(this, response, this.#sessionSignal));
    const journalIds = this.#isEmbedded ? [] : pages.map((page) => this.#journal.recordArrival(page));
    const enqueuing = Array.fromAsync(pages, (page, index) => this.#enqueuePage(page, journalIds[index]));
    this.#enqueuing = Promise.allSettled([this.#enqueuing, enqueuing]).then(() => undefined);
    await enqueuing;
    return { waited_s: response.waited_s, isEmpty: pages.length === 0 };
  }

  async #enqueuePage(page: FeedbackPage, journalId: string | undefined): Promise<void> {
    this.#unacknowledgedCount++;
    const batch = await attachClipImages(page);
    if (this.#sessionSignal.aborted) return;
    this.#inbox.add(batch, () => {
      if (journalId) this.#journal.recordDelivery(journalId);
      else if (page.answers.length > 0) this.#acknowledgeAnswers(page.answers.map(({ id }) => id));
      void this.#acknowledgeComments(getCommentIds(page)).then(() => this.#unacknowledgedCount--);
    });
  }

  /** Suspends follow-up polls during `wait`, when the server would answer each immediately with no feedback. */
  async #suspendPollingDuring<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.#activeWaitCount++;
    try {
      return await wait();
    } finally {
      this.#activeWaitCount--;
      this.#cancelRetryDelay();
    }
  }

  #cancelRetryDelay(): void {
    this.#retryDelay.abort();
    this.#retryDelay = new AbortController();
  }

  async #runPollingLoop(): Promise<void> {
    for (const [journalId, page] of this.#journal.readUndelivered()) await this.#enqueuePage(page, journalId);
    while (!this.#sessionSignal.aborted) {
      const { signal: delaySignal } = this.#retryDelay;
      const canPollAgain = this.#activeWaitCount === 0 && (await this.#pollForFollowUps().catch(() => false));
      if (!canPollAgain) await sleepUnlessAborted(retryDelayMs, AbortSignal.any([this.#sessionSignal, delaySignal]));
    }
  }

  /** Returns false after an immediate empty response, which a server sends while shutting down. */
  async #pollForFollowUps(): Promise<boolean> {
    const startedAt = Date.now();
    const options = { ...this.#createPollOptions({ tier: "inject", wait: pollSeconds }), start: "none" } as const;
    const { isEmpty } = await this.#receiveFeedback(this.connection.request("GET", feedbackRoute, options));
    return !isEmpty || Date.now() - startedAt >= minPollDurationMs;
  }
}
