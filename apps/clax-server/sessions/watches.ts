import type { EventBus } from "../events.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { getTimestamp } from "../time.ts";

export interface Watch {
  session_id: string;
  artifact_id: string;
  /** Whether a comment may start an agent turn. Otherwise it is delivered with the next tool result. */
  replies_armed: boolean;
  created_at: string;
}

/** Only live sessions have watches. */
export class WatchStore {
  readonly #table: Table<Watch>;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#events = events;
    this.#table = new Table(database, "watches");
  }

  find(sessionId: string, artifactId: string): Watch | undefined {
    return this.#table.find("artifact_id = ? AND session_id = ?", artifactId, sessionId);
  }

  listBySession(sessionId: string): Watch[] {
    return this.#table.findAll("session_id = ? ORDER BY seq", sessionId);
  }

  listByArtifact(artifactId: string): Watch[] {
    return this.#table.findAll("artifact_id = ? ORDER BY seq", artifactId);
  }

  /** Groups the watches by artifact ID, for all artifacts or only for `artifactId`. */
  groupByArtifact(artifactId?: string): Map<string, Watch[]> {
    const watches = artifactId ? this.listByArtifact(artifactId) : this.#table.findAll();
    return Map.groupBy(watches, ({ artifact_id }) => artifact_id);
  }

  remove(sessionId: string, artifactId: string): void {
    this.#table.remove("artifact_id = ? AND session_id = ?", artifactId, sessionId);
    this.#events.publish({ type: "agents" });
  }

  removeAll(sessionId: string): void {
    this.#table.remove("session_id = ?", sessionId);
  }

  save(session_id: string, artifact_id: string, replies_armed: boolean): Watch {
    const created_at = this.find(session_id, artifact_id)?.created_at ?? getTimestamp();
    this.#events.publish({ type: "agents" });
    this.#events.notifySession(session_id);
    return this.#table.save({ session_id, artifact_id, replies_armed, created_at });
  }
}
