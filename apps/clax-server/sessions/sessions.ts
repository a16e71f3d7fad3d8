import * as v from "valibot";
import { isRunning } from "../../../capabilities/clax/protocol/is-running.ts";
import type { Agent } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { countSchema } from "../schemas.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { getElapsedSeconds, getTimestamp } from "../time.ts";
import type { Watch } from "./watches.ts";

const idleTimeoutSeconds = 300;
/** A client in another PID namespace appears to have exited, but it starts its next poll within this time. */
const exitTimeoutSeconds = 1;

const optionalTextSchema = v.nullish(v.pipe(v.string(), v.maxLength(4096)), null);
export const registrationSchema = v.object({
  harness: v.picklist(["claude", "codex", "grok", "pi", "app"]),
  harness_session_id: optionalTextSchema,
  cwd: optionalTextSchema,
  pid: v.nullish(countSchema, null),
  parent_pid: v.nullish(countSchema, null),
  repo: optionalTextSchema,
  branch: optionalTextSchema,
});
export type Registration = v.InferOutput<typeof registrationSchema>;

export interface Session extends Registration {
  id: string;
  agent_handle: string;
  name: string;
  name_source: "derived" | "agent";
  started_at: string;
  ended_at: string | null;
  /** The session's watches when it was ended as idle. They are restored if it resumes. */
  lapsed_watches?: Watch[];
  /** A message to deliver in the session's next poll. */
  note?: string;
}

export function toAgent({ agent_handle, harness, name, ended_at }: Session): Agent {
  return { handle: agent_handle, harness, name, live: ended_at === null };
}

export const hasExited = ({ pid }: Session): boolean => pid !== null && !isRunning(pid);

export class SessionStore {
  readonly #table: Table<Session>;
  /** Held in memory, so that a read request causes no write. After a restart, the start time applies. */
  readonly #lastSeenById = new Map<string, string>();
  readonly #startedAt = getTimestamp();
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#events = events;
    this.#table = new Table(database, "sessions");
  }

  find(id: string): Session | undefined {
    return this.#table.find("id = ?", id);
  }

  findLive(id: string | null): Session | undefined {
    return this.#table.find("id = ? AND ended_at IS NULL", id);
  }

  /** Returns the most recent session with this harness session ID, live or ended. */
  findLatest(harnessSessionId: string | null): Session | undefined {
    return this.#table.find("harness_session_id = ? ORDER BY seq DESC", harnessSessionId);
  }

  listLive(): Session[] {
    return this.#table.findAll("ended_at IS NULL ORDER BY seq");
  }

  /** Returns the live session with this agent handle or name, or throws a 400. */
  getByHandleOrName(handleOrName: string): Session {
    const session = this.listLive().find(
      ({ agent_handle, name }) => agent_handle === handleOrName || name === handleOrName.toLowerCase(),
    );
    return (
      session ??
      throwHttpError(400, "unknown_agent", `No live agent has the handle or name ${handleOrName.slice(0, 40)}.`)
    );
  }

  /** Looks up an ID from a route path: throws a 404 if it is unknown, and otherwise acts as `touch`. */
  get(id: string): Session {
    return this.find(id) ? this.touch(id) : throwNotFound(`session ${id}`);
  }

  /** Returns the live session and updates its last-seen time, or throws a 400. */
  touch(id: string): Session {
    const session =
      this.findLive(id) ??
      throwHttpError(400, "unknown_session", "The session has ended or is unknown. Register again.");
    this.#lastSeenById.set(id, getTimestamp());
    return session;
  }

  getLastSeen(session: Session): string {
    return session.ended_at ?? this.#lastSeenById.get(session.id) ?? this.#startedAt;
  }

  clearLastSeen(session: Session): void {
    this.#lastSeenById.delete(session.id);
  }

  /** Stores `text` for the session's next poll. */
  addNote(id: string, text: string): void {
    const session = this.findLive(id);
    if (session) this.#table.save({ ...session, note: session.note ? `${session.note}\n${text}` : text });
  }

  takeNotes({ note, ...session }: Session): string[] {
    if (note) this.#table.save(session);
    return note ? [note] : [];
  }

  save(session: Session): Session {
    this.#events.publish({ type: "agents" });
    return this.#table.save(session);
  }

  isIdle(session: Session, timeoutSeconds = idleTimeoutSeconds): boolean {
    return getElapsedSeconds(this.getLastSeen(session)) > timeoutSeconds && !this.#events.hasPendingPoll(session.id);
  }

  /** Whether the session's process has exited. Without a process ID, only the idle timeout applies. */
  isAbandoned(session: Session): boolean {
    return session.pid === null ? this.isIdle(session) : hasExited(session) && this.isIdle(session, exitTimeoutSeconds);
  }
}
