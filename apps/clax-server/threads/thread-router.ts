import { ulid } from "ulid";
import type { Batch, Comment } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import { toAgent } from "../sessions/sessions.ts";
import type { WatchService } from "../sessions/watch-service.ts";
import type { Stores } from "../stores.ts";
import { getTimestamp } from "../time.ts";
import { extractMentions } from "./comments.ts";
import type { ThreadRecord } from "./threads.ts";

type Dependencies = Pick<
  Stores,
  "database" | "owner" | "artifacts" | "sessions" | "watches" | "working" | "threads" | "deliveries"
>;

/** Selects the agents that receive a thread's comments, and the agent that owns the thread. */
export class ThreadRouter {
  readonly #stores: Dependencies;
  readonly #watchService: WatchService;

  constructor(stores: Dependencies, watchService: WatchService) {
    this.#stores = stores;
    this.#watchService = watchService;
  }

  /** Routes a new user comment: a mention sends the thread, and a comment on a sent thread is forwarded. */
  routeComment(thread: ThreadRecord, comment: Comment): ThreadRecord {
    const mentions = extractMentions(comment);
    const agents = this.#stores.sessions.listLive();
    const [mentionedAgent] = mentions.flatMap((mention) => agents.filter(({ name }) => name === mention.toLowerCase()));
    this.#stores.deliveries.notifyRecipients(thread);
    if (mentionedAgent) return this.send(thread, mentionedAgent);
    if (thread.sent_to_agent) this.#forward(thread, comment.id);
    else if (mentions.includes("agent")) return this.send(thread);
    return thread;
  }

  /** Sends all the user's comments to `recipient`, or to the default recipients. Repeating it creates no duplicates. */
  send(thread: ThreadRecord, recipient?: Session, batch: Batch | null = null): ThreadRecord {
    if (thread.status === "resolved")
      throwHttpError(400, "thread_resolved", `Thread ${thread.id} is resolved. Reopen it first.`);
    const { database, threads, deliveries } = this.#stores;
    return database.transaction(() => {
      if (recipient) this.#watchService.ensure(recipient, thread.artifact_id);
      // Pending deliveries are deleted and enqueued again, so that all comments are delivered in thread order.
      deliveries.deletePending(thread);
      const sentThread = threads.save({
        ...thread,
        sent_to_agent: true,
        owner_session_id: recipient?.id ?? thread.owner_session_id,
      });
      for (const comment of thread.comments)
        if (comment.author_kind === "viewer") this.#forward(sentThread, comment.id, batch);
      return sentThread;
    });
  }

  /** Sends `threads` as one batch in one transaction. */
  sendBatch(
    threads: ThreadRecord[],
    note: string | null,
    recipient?: Session,
  ): { batch: Batch; sent: string[]; unchanged: string[] } {
    const needsSending = (thread: ThreadRecord): boolean => {
      const owner = this.findOwner(thread);
      const hasPending = this.#stores.deliveries.hasPending(thread);
      return thread.status === "resolved" || (recipient ? owner?.id !== recipient.id : !owner && !hasPending);
    };
    const unsentThreads = threads.filter(needsSending);
    if (unsentThreads.length === 0) throwHttpError(400, "nothing_to_send", "These threads have been sent already.");
    const batch = { id: ulid(), size: unsentThreads.length, note, sent_by: this.#stores.owner.viewer.display_name };
    const { id: batch_id, ...batchFields } = batch;
    this.#stores.database.transaction(() => {
      for (const thread of unsentThreads)
        this.send(
          { ...thread, sends: [...thread.sends, { batch_id, ...batchFields, sent_at: getTimestamp() }] },
          recipient,
          batch,
        );
    });
    const getIds = (list: ThreadRecord[]): string[] => list.map(({ id }) => id);
    return {
      batch,
      sent: getIds(unsentThreads),
      unchanged: getIds(threads.filter((thread) => !unsentThreads.includes(thread))),
    };
  }

  /** Transfers the thread to `recipient`, or clears its owner if `recipient` is undefined. */
  handOff(thread: ThreadRecord, sender: Session, recipient?: Session): ThreadRecord {
    const { database, threads, deliveries, working } = this.#stores;
    this.checkNotTaken(thread, sender);
    if (!thread.sent_to_agent)
      throwHttpError(
        400,
        "invalid_args",
        `The user has not sent thread ${thread.id} to an agent, so it cannot be handed off.`,
      );
    const updatedThread = database.transaction(() => {
      if (recipient) return this.send(thread, recipient);
      deliveries.reassignPending(thread, null);
      return threads.save({ ...thread, owner_session_id: null });
    });
    working.removeThreads({ session_id: sender.id }, [thread.id]);
    return updatedThread;
  }

  /** Makes `session` the thread's owner and reassigns the pending deliveries to it. */
  assign(thread: ThreadRecord, session: Session): ThreadRecord {
    this.#stores.deliveries.reassignPending(thread, session.id);
    return this.#stores.threads.save({ ...thread, owner_session_id: session.id });
  }

  /** Enqueues the comment for the owner, else for the artifact's creator and watchers, else unassigned. */
  #forward(thread: ThreadRecord, commentId: string, batch: Batch | null = null): void {
    const { artifacts, sessions, watches, deliveries } = this.#stores;
    const owner = this.findOwner(thread);
    const creator = sessions.findLive(artifacts.get(thread.artifact_id).owner_session_id);
    const artifactWatches = watches.listByArtifact(thread.artifact_id);
    const recipientIds = owner
      ? [owner.id]
      : [...(creator ? [creator.id] : []), ...artifactWatches.map(({ session_id }) => session_id)];
    deliveries.enqueueComment(thread, commentId, recipientIds.length > 0 ? recipientIds : [null], batch);
  }

  /** Forwards the pending deliveries of an ended session to their next recipients. */
  reroutePending(session: Session): void {
    for (const { thread_id = null, comment_id, batch } of this.#stores.deliveries.takePending(session)) {
      const thread = this.#stores.threads.find(thread_id);
      if (thread) this.#forward(thread, comment_id, batch);
    }
  }

  findOwner(thread: ThreadRecord): Session | undefined {
    return this.#stores.sessions.findLive(thread.owner_session_id);
  }

  checkNotTaken(thread: ThreadRecord, session: Session): void {
    const owner = this.findOwner(thread);
    if (owner && owner.id !== session.id)
      throwHttpError(409, "thread_taken", `The agent ${owner.name} owns thread ${thread.id}. Do not work on it.`, {
        taken_by: toAgent(owner),
      });
  }
}
