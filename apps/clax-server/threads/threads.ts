import type { Thread } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError } from "../http/errors.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";

export interface ThreadRecord
  extends Omit<Thread, "clip_url" | "clip_path" | "feedback_state" | "addressed_pending" | "owner" | "taken_by"> {
  /** The session that owns the thread. It applies only while that session is live. */
  owner_session_id: string | null;
}

export class ThreadStore {
  readonly #table: Table<ThreadRecord>;
  readonly #database: Database;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#database = database;
    this.#events = events;
    this.#table = new Table(database, "threads");
  }

  find(id: string | null): ThreadRecord | undefined {
    return this.#table.find("id = ?", id);
  }

  /** Looks up an ID from a request body or query, and throws a 400 with `code` if the artifact has no such thread. */
  getInArtifact(artifactId: string, id: string, code = "unknown_thread"): ThreadRecord {
    return (
      this.#table.find("id = ? AND artifact_id = ?", id, artifactId) ??
      throwHttpError(400, code, `The artifact has no thread ${id.slice(0, 40)}.`)
    );
  }

  listPage(artifactId: string, includeResolved: boolean, limit: number, cursor?: string): ThreadRecord[] {
    const cursorId = cursor ? this.getInArtifact(artifactId, cursor, "invalid_cursor").id : null;
    const where =
      "artifact_id = ? AND (? OR status = 'open') AND seq > coalesce((SELECT seq FROM threads WHERE id = ?), 0)";
    return this.#table.findAll(`${where} ORDER BY seq LIMIT ?`, artifactId, Number(includeResolved), cursorId, limit);
  }

  /** Returns the number of open threads by artifact ID, for all artifacts or only for `artifactId`. */
  countOpenByArtifact(artifactId?: string): Map<string, number> {
    const sql = `SELECT artifact_id AS id, count(*) AS n FROM threads WHERE status = 'open' ${artifactId ? "AND artifact_id = ?" : ""} GROUP BY artifact_id`;
    return new Map(
      this.#database
        .queryRows<{ id: string; n: number }>(sql, ...(artifactId ? [artifactId] : []))
        .map(({ id, n }) => [id, n]),
    );
  }

  linkToVersion(thread: ThreadRecord, n: number): void {
    this.save({ ...thread, addressed_in: [...thread.addressed_in, n] });
  }

  save(thread: ThreadRecord): ThreadRecord {
    this.#events.publish({ type: "thread", artifact_id: thread.artifact_id, thread_id: thread.id });
    return this.#table.save(thread);
  }

  delete(artifact_id: string, thread_id: string): void {
    this.#table.remove("id = ?", thread_id);
    this.#events.publish({ type: "thread", artifact_id, thread_id });
  }
}
