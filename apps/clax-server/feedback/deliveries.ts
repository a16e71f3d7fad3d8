import { ulid } from "ulid";
import type { Batch, FeedbackItem, Tier } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import type { ThreadRecord } from "../threads/threads.ts";
import { getTimestamp } from "../time.ts";

export const maxResends = 3;

/** The delivery of one comment, from a thread or a report, to one session. */
export interface Delivery {
  id: string;
  /** Null while unassigned. The next session that publishes or watches the artifact receives it. */
  session_id: string | null;
  artifact_id: string;
  comment_id: string;
  thread_id?: string;
  report_id?: string;
  queue_event?: FeedbackItem["queue_event"];
  batch: Batch | null;
  created_at: string;
  /** The time and tier of the last delivery, or null if there was none. `is_deferred`: polled with `ack=false`. */
  handed: { at: string; tier: Tier; is_deferred?: true } | null;
  resends: number;
  acknowledged_at: string | null;
}

type NewDelivery = Omit<Delivery, "id" | "created_at" | "handed" | "resends" | "acknowledged_at">;

const isPending = ({ handed, acknowledged_at }: Delivery): boolean => !handed && !acknowledged_at;

/** Whether an unacknowledged delivery may not have reached the model. */
const isUnreceived = ({ handed }: Delivery): boolean => !handed || handed.is_deferred === true;

export class DeliveryStore {
  readonly #table: Table<Delivery>;
  readonly #database: Database;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#database = database;
    this.#events = events;
    this.#table = new Table(database, "deliveries");
  }

  listUnacknowledged(session: Session): Delivery[] {
    return this.#table.findAll("session_id = ? AND acknowledged_at IS NULL ORDER BY seq", session.id);
  }

  /** Returns whether `thread` has a pending delivery that is assigned to a session. */
  hasPending(thread: ThreadRecord): boolean {
    return this.listByThread(thread.id).some((delivery) => isPending(delivery) && delivery.session_id !== null);
  }

  enqueue(delivery: NewDelivery): void {
    this.save({ id: ulid(), ...delivery, created_at: getTimestamp(), handed: null, resends: 0, acknowledged_at: null });
  }

  /** Enqueues the comment for each of `sessionIds` that has no delivery of it. */
  enqueueComment(
    { id: thread_id, artifact_id }: ThreadRecord,
    comment_id: string,
    sessionIds: (string | null)[],
    batch: Batch | null,
  ): void {
    for (const session_id of sessionIds) {
      const delivery = { session_id, artifact_id, thread_id, comment_id, batch };
      if (!this.#exists(delivery)) this.enqueue(delivery);
    }
  }

  /** Assigns the pending deliveries of `thread` to `sessionId`, or unassigns them if it is null. */
  reassignPending(thread: ThreadRecord, sessionId: string | null): void {
    for (const delivery of this.listByThread(thread.id).filter(isPending)) this.#reassign(delivery, sessionId);
  }

  deletePending(thread: ThreadRecord): void {
    for (const { id } of this.listByThread(thread.id).filter(isPending)) this.#table.remove("id = ?", id);
  }

  deleteByComment(thread: ThreadRecord, commentId: string): void {
    this.#table.remove("thread_id = ? AND record ->> 'comment_id' = ?", thread.id, commentId);
  }

  assignUnassigned(session: Session, artifactId: string): void {
    for (const delivery of this.#table.findAll("session_id IS NULL AND artifact_id = ? ORDER BY seq", artifactId))
      this.#reassign(delivery, session.id);
  }

  /** Assigns the report deliveries that the ended session `previous` did not receive to `session`. */
  transferReports(previous: Session, session: Session): void {
    for (const delivery of this.listUnacknowledged(previous).filter(isUnreceived))
      if (delivery.report_id) this.save({ ...delivery, session_id: session.id, handed: null });
  }

  /** Removes and returns the thread deliveries that `session` did not receive. */
  takePending(session: Session): Delivery[] {
    const pending = this.listUnacknowledged(session).filter((delivery) => delivery.thread_id && isUnreceived(delivery));
    for (const { id } of pending) this.#table.remove("id = ?", id);
    return pending;
  }

  /** Returns the deliveries that were acknowledged. */
  acknowledge(
    session: Session,
    { thread_ids = [], comment_ids = [] }: { thread_ids?: string[]; comment_ids?: string[] },
  ): Delivery[] {
    const getSubjectId = ({ thread_id, report_id = "" }: Delivery): string => thread_id ?? report_id;
    const matchingDeliveries = this.listUnacknowledged(session).filter(
      (delivery) => thread_ids.includes(getSubjectId(delivery)) || comment_ids.includes(delivery.comment_id),
    );
    this.#database.transaction(() => {
      for (const delivery of matchingDeliveries) this.save({ ...delivery, acknowledged_at: getTimestamp() });
    });
    return matchingDeliveries;
  }

  notifyRecipients(thread: ThreadRecord): void {
    for (const { session_id } of this.listByThread(thread.id).filter(isPending))
      if (session_id) this.#events.notifySession(session_id);
  }

  save(delivery: Delivery): void {
    const { session_id, artifact_id, thread_id } = this.#table.save(delivery);
    if (session_id && isPending(delivery)) this.#events.notifySession(session_id);
    if (thread_id) this.#events.publish({ type: "thread", artifact_id, thread_id });
  }

  listByThread(threadId: string): Delivery[] {
    return this.#table.findAll("thread_id = ? ORDER BY seq", threadId);
  }

  #exists({ thread_id = "", session_id, comment_id }: NewDelivery): boolean {
    return (
      this.#table.count(
        "thread_id = ? AND +session_id IS ? AND record ->> 'comment_id' = ?",
        thread_id,
        session_id,
        comment_id,
      ) > 0
    );
  }

  #reassign(delivery: Delivery, session_id: string | null): void {
    if (delivery.session_id === session_id) return;
    if (this.#exists({ ...delivery, session_id })) this.#table.remove("id = ?", delivery.id);
    else this.save({ ...delivery, session_id });
  }
}
