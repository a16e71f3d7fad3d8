import type { FeedbackItem, Question, Tier } from "../../../capabilities/clax/protocol/wire.ts";
import type { PageProblemService } from "../pages/page-problems.ts";
import type { QuestionService } from "../questions/question-service.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Stores } from "../stores.ts";
import type { ThreadRouter } from "../threads/thread-router.ts";
import { getElapsedSeconds, getTimestamp } from "../time.ts";
import { type Delivery, maxResends } from "./deliveries.ts";
import { type ItemDependencies, toFeedbackItem } from "./item.ts";

const resendDelaySeconds = 120;

/** The behaviour of each delivery tier. Tiers that start an agent turn require an armed watch. */
export const tierPolicies: Record<Tier, { armedOnly?: true; acknowledges?: true; resends?: true; renews?: true }> = {
  piggyback: { acknowledges: true, resends: true, renews: true },
  wait: { acknowledges: true },
  inject: { armedOnly: true },
  stop_hook: { armedOnly: true, resends: true, renews: true },
  prompt_hook: { renews: true },
  queue: { armedOnly: true },
};

export interface PollOptions {
  tier: Tier;
  wait: number;
  resends: boolean;
  /** If false, the poll acknowledges nothing, because the client does so once it has stored the result. */
  ack: boolean;
  artifact?: string;
}

export interface PollResult {
  feedback: FeedbackItem[];
  answers: Question[];
  notes: string[];
}

const emptyResult: PollResult = { feedback: [], answers: [], notes: [] };

type Dependencies = ItemDependencies & { pageProblems: PageProblemService } & Pick<
    Stores,
    "database" | "events" | "sessions" | "watches" | "working" | "threads" | "deliveries" | "presence" | "reports"
  >;

/** Serves a session's polls for comments, late answers and notes. */
export class FeedbackService {
  readonly #stores: Dependencies;
  readonly #threadRouter: ThreadRouter;
  readonly #questionService: QuestionService;
  readonly #getPort: () => number;
  /** The pending `wait` polls. While a session has one, its `inject` polls return an empty result. */
  readonly #pendingWaits = new Set<{ sessionId: string }>();

  constructor(
    stores: Dependencies,
    threadRouter: ThreadRouter,
    questionService: QuestionService,
    getPort: () => number,
  ) {
    this.#stores = stores;
    this.#threadRouter = threadRouter;
    this.#questionService = questionService;
    this.#getPort = getPort;
  }

  async poll(session: Session, options: PollOptions, signal: AbortSignal): Promise<PollResult> {
    const { events, working } = this.#stores;
    const wait = { sessionId: session.id };
    if (tierPolicies[options.tier].renews) working.renewAll(session);
    if (options.tier === "wait" && options.wait > 0) {
      this.#pendingWaits.add(wait);
      events.notifySession(session.id);
    }
    try {
      return (
        (await events.poll(session.id, options.wait, signal, () => this.#tryCollect(session.id, options))) ??
        emptyResult
      );
    } finally {
      this.#pendingWaits.delete(wait);
    }
  }

  /** Returns the number of distinct threads and reports acknowledged. */
  acknowledge(session: Session, ids: { thread_ids?: string[]; comment_ids?: string[] }): number {
    const { deliveries, threads, working } = this.#stores;
    const acknowledged = deliveries.acknowledge(session, ids);
    // A publish addresses the marked threads, so a deferred delivery is marked only once the model has it.
    for (const { handed, thread_id = null } of acknowledged) {
      const thread = threads.find(thread_id);
      if (handed?.is_deferred && thread?.status === "open") working.addThread(session, thread.artifact_id, thread.id);
    }
    return new Set(acknowledged.map(({ thread_id, report_id }) => thread_id ?? report_id)).size;
  }

  /** Returns undefined if the poll should continue to wait. */
  #tryCollect(id: string, options: PollOptions): PollResult | undefined {
    const { sessions, database } = this.#stores;
    const session = sessions.findLive(id);
    if (!session || (options.tier === "inject" && [...this.#pendingWaits].some(({ sessionId }) => sessionId === id)))
      return emptyResult;
    const result = database.transaction(() => {
      const feedback = this.#takeDueItems(session, options);
      const answers = options.tier === "queue" ? [] : this.#questionService.takeLateAnswers(session, options.ack);
      // A poll that delivers anything else starts a turn regardless.
      const startsTurn = Boolean(tierPolicies[options.tier].armedOnly) && feedback.length + answers.length === 0;
      const problemNotes = this.#stores.pageProblems.takeNotes(id, { startsTurn, artifactId: options.artifact });
      // A session's notes ask for no action, so they never start a turn themselves.
      const sessionNotes = startsTurn && problemNotes.length === 0 ? [] : sessions.takeNotes(session);
      return { feedback, answers, notes: [...sessionNotes, ...problemNotes] };
    });
    return Object.values(result).some((list) => list.length > 0) ? result : undefined;
  }

  #takeDueItems(session: Session, options: PollOptions): FeedbackItem[] {
    const { deliveries, threads, working, presence } = this.#stores;
    const items: FeedbackItem[] = [];
    for (const delivery of deliveries
      .listUnacknowledged(session)
      .filter((candidate) => this.#isDue(session, candidate, options))) {
      const item = toFeedbackItem(this.#stores, this.#getPort(), delivery);
      const acknowledged_at = options.ack && tierPolicies[options.tier].acknowledges ? getTimestamp() : null;
      deliveries.save({
        ...delivery,
        handed: { at: getTimestamp(), tier: options.tier, is_deferred: !options.ack || undefined },
        resends: delivery.resends + Number(item.resent),
        acknowledged_at,
      });
      items.push(item);
      const thread = threads.find(delivery.thread_id ?? null);
      if (!thread) continue;
      this.#threadRouter.assign(thread, session);
      if (options.ack) working.addThread(session, thread.artifact_id, thread.id);
      presence.recordDelivery(session, thread);
    }
    return items;
  }

  #isDue(session: Session, delivery: Delivery, options: PollOptions): boolean {
    const { threads, reports, watches } = this.#stores;
    const { armedOnly, resends } = tierPolicies[options.tier];
    if (options.artifact && options.artifact !== delivery.artifact_id) return false;
    if (
      delivery.handed &&
      !(
        resends &&
        options.resends &&
        delivery.resends < maxResends &&
        getElapsedSeconds(delivery.handed.at) >= resendDelaySeconds
      )
    )
      return false;
    if (delivery.report_id) return ["open", "fix_proposed"].includes(reports.find(delivery.report_id)?.state ?? "");
    const thread = threads.find(delivery.thread_id ?? null);
    if (thread?.status !== "open" || (this.#threadRouter.findOwner(thread) ?? session).id !== session.id) return false;
    return !armedOnly || watches.find(session.id, delivery.artifact_id)?.replies_armed === true;
  }
}
