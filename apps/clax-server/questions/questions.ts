import type { Question } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwNotFound } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";

export interface QuestionRecord extends Omit<Question, "artifact" | "thread" | "delivery"> {
  session_id: string;
  artifact_id: string | null;
  thread_id: string | null;
  /** Whether the session has received the outcome, or does not need it. */
  taken: boolean;
  /** Whether a poll with `ack=false` has taken the outcome, and the client has not acknowledged it. */
  is_unacknowledged?: boolean;
}

export class QuestionStore {
  readonly #table: Table<QuestionRecord>;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#events = events;
    this.#table = new Table(database, "questions");
  }

  /** If `session` is given, the question must belong to it. */
  get(id: string, session?: Session): QuestionRecord {
    return (
      this.#table.find("id = ? AND session_id = coalesce(?, session_id)", id, session?.id ?? null) ??
      throwNotFound(`question ${id}`)
    );
  }

  countOpen(): number {
    return this.#table.count("status = 'open'");
  }

  /** Lists open questions oldest first, and other selections newest first. */
  list(status: "open" | "closed" | "all", limit: number): QuestionRecord[] {
    const where = {
      open: "status = 'open' ORDER BY seq",
      closed: "status != 'open' ORDER BY seq DESC",
      all: "TRUE ORDER BY seq DESC",
    };
    return this.#table.findAll(`${where[status]} LIMIT ?`, limit);
  }

  markTaken(question: QuestionRecord, isAcknowledged: boolean): QuestionRecord {
    return question.taken ? question : this.save({ ...question, taken: true, is_unacknowledged: !isAcknowledged });
  }

  listOpen(session: Session): QuestionRecord[] {
    return this.#table.findAll("session_id = ? AND status = 'open'", session.id);
  }

  /** Returns the closed questions whose outcome `session` has not received. */
  listUntaken(session: Session): QuestionRecord[] {
    return this.#table.findAll("session_id = ? AND NOT taken AND status != 'open' ORDER BY seq", session.id);
  }

  listUnacknowledged(session: Session): QuestionRecord[] {
    return this.#table.findAll("session_id = ? AND record ->> 'is_unacknowledged' ORDER BY seq", session.id);
  }

  save(question: QuestionRecord): QuestionRecord {
    this.#events.publish({ type: "question", question_id: question.id });
    return this.#table.save(question);
  }
}
