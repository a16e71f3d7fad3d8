import { ulid } from "ulid";
import type { Question } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Stores } from "../stores.ts";
import { getTimestamp } from "../time.ts";
import type { QuestionRecord } from "./questions.ts";

type NewQuestion = Pick<QuestionRecord, "questions" | "artifact_id" | "thread_id" | "in_terminal">;
type Outcome = Pick<QuestionRecord, "status"> &
  Partial<Pick<QuestionRecord, "answers" | "answered_via" | "pulled" | "taken">>;

type Dependencies = Pick<Stores, "events" | "sessions" | "artifacts" | "threads" | "questions" | "presence">;

/** Opens and closes questions, and returns each outcome to its session. */
export class QuestionService {
  readonly #stores: Dependencies;
  /** The pending polls. An answer that has a pending poll is not delivered as a late answer. */
  readonly #pendingPolls = new Set<{ questionId: string }>();

  constructor(stores: Dependencies) {
    this.#stores = stores;
  }

  toView({ session_id, taken, is_unacknowledged, artifact_id, thread_id, ...question }: QuestionRecord): Question {
    const getDelivery = (): Question["delivery"] => {
      if (taken && !is_unacknowledged) return "delivered";
      return this.#stores.sessions.findLive(session_id) ? "pending" : "agent_ended";
    };
    const artifact = artifact_id ? this.#stores.artifacts.find(artifact_id) : undefined;
    const thread = this.#stores.threads.find(thread_id);
    return {
      ...question,
      delivery: question.status === "answered" || question.status === "declined" ? getDelivery() : null,
      artifact: artifact ? { id: artifact.id, title: artifact.title, kind: "html" } : null,
      thread: thread ? { id: thread.id, open: thread.status === "open" } : null,
    };
  }

  ask(session: Session, fields: NewQuestion): QuestionRecord {
    if (fields.artifact_id !== null) this.#stores.artifacts.get(fields.artifact_id);
    if (fields.thread_id !== null)
      this.#stores.threads.getInArtifact(fields.artifact_id ?? "", fields.thread_id, "invalid_thread");
    if (this.#stores.questions.listOpen(session).length >= 8 || this.#stores.questions.countOpen() >= 100) {
      throwHttpError(
        429,
        "limit_reached",
        "The limit of open questions (8 per session, 100 in total) is reached. Wait for an answer or cancel one.",
      );
    }
    const project = session.cwd?.split(/[\\/]/).findLast(Boolean) ?? "";
    const agent = { handle: session.agent_handle, name: session.name, harness: session.harness, project };
    const unanswered = {
      status: "open",
      answers: null,
      answered_via: null,
      closed_at: null,
      pulled: false,
      taken: false,
    } as const;
    return this.#stores.questions.save({
      id: ulid(),
      session_id: session.id,
      agent,
      source: "ask",
      ...fields,
      ...unanswered,
      created_at: getTimestamp(),
    });
  }

  close(question: QuestionRecord, outcome: Outcome): QuestionRecord {
    if (question.status !== "open")
      throwHttpError(409, "question_closed", `Question ${question.id} is already ${question.status}.`, {
        question: this.toView(question),
      });
    this.#stores.events.notifySession(question.session_id);
    return this.#stores.questions.save({ ...question, ...outcome, closed_at: getTimestamp() });
  }

  withdraw(question: QuestionRecord): QuestionRecord {
    return this.close(question, { status: "withdrawn", taken: true });
  }

  /** Withdraws the open questions of an ended session, and publishes the new delivery state of its outcomes. */
  handleSessionEnd(session: Session): void {
    const { questions } = this.#stores;
    for (const question of questions.listOpen(session)) this.withdraw(question);
    for (const question of [...questions.listUntaken(session), ...questions.listUnacknowledged(session)])
      questions.save({ ...question, taken: false, is_unacknowledged: false });
  }

  /** Assigns the outcomes that the ended session `previous` did not receive to `session`. */
  transferOutcomes(previous: Session, session: Session): void {
    const { questions } = this.#stores;
    for (const question of questions.listUntaken(previous)) questions.save({ ...question, session_id: session.id });
  }

  acknowledgeAnswers(session: Session, ids: string[]): void {
    const { questions } = this.#stores;
    for (const question of questions.listUnacknowledged(session))
      if (ids.includes(question.id)) questions.save({ ...question, is_unacknowledged: false });
  }

  /** Withdraws the session's terminal questions, which a typed prompt supersedes. Returns their count. */
  handleTerminalInput(session: Session): number {
    this.#stores.presence.recordTerminalInput(session);
    return this.#stores.questions
      .listOpen(session)
      .filter(({ in_terminal }) => in_terminal)
      .map((question) => this.withdraw(question)).length;
  }

  /** Resolves with the closed question, or with `question` unchanged after `wait` seconds. */
  async poll(
    question: QuestionRecord,
    { wait, ack }: { wait: number; ack: boolean },
    signal: AbortSignal,
  ): Promise<QuestionRecord> {
    if (this.#countPolls(question) >= 4)
      throwHttpError(429, "limit_reached", `Question ${question.id} has reached the limit of 4 concurrent polls.`);
    const poll = { questionId: question.id };
    const takeIfClosed = (): QuestionRecord | undefined => {
      const current = this.#stores.questions.get(question.id);
      return current.status === "open" ? undefined : this.#stores.questions.markTaken(current, ack);
    };
    this.#pendingPolls.add(poll);
    try {
      return (await this.#stores.events.poll(question.session_id, wait, signal, takeIfClosed)) ?? question;
    } finally {
      this.#pendingPolls.delete(poll);
    }
  }

  /** Returns the outcomes that have no pending poll, and marks them taken so that each is delivered once. */
  takeLateAnswers(session: Session, isAcknowledged: boolean): Question[] {
    const untaken = this.#stores.questions.listUntaken(session);
    return untaken
      .filter((question) => this.#countPolls(question) === 0)
      .map((question) => this.toView(this.#stores.questions.markTaken(question, isAcknowledged)));
  }

  #countPolls({ id }: QuestionRecord): number {
    return [...this.#pendingPolls].filter(({ questionId }) => questionId === id).length;
  }
}
