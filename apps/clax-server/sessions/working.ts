import { ulid } from "ulid";
import type { Working } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { getTimestamp } from "../time.ts";
import { type ActivityKey, filterByKey } from "./activity-key.ts";
import type { Session } from "./sessions.ts";

const markTtlSeconds = 120;
const backgroundMarkTtlSeconds = 3600;

export interface WorkingMark extends Working, ActivityKey {
  expires_at: string;
}

/** Holds in memory which agent is working on which artifact. A mark expires unless it is renewed. */
export class WorkingMarkStore {
  readonly #marks = new Set<WorkingMark>();
  readonly #events: EventBus;

  constructor(events: EventBus) {
    this.#events = events;
  }

  listByArtifact(artifact_id: string): Working[] {
    return filterByKey(this.#marks, { artifact_id }).map(
      ({ session_id: _s, artifact_id: _a, expires_at: _e, ...working }) => working,
    );
  }

  find(session: Session, artifact_id: string): WorkingMark | undefined {
    return filterByKey(this.#marks, { session_id: session.id, artifact_id })[0];
  }

  /** Returns the threads that a publish would address: the mark's threads, except background ones. */
  getForegroundThreadIds(session: Session, artifactId: string): string[] {
    const mark = this.find(session, artifactId);
    return mark?.thread_ids.filter((id) => !mark.background_thread_ids.includes(id)) ?? [];
  }

  /** Creates or renews the mark. `fields` replace the current values, except that background threads accumulate. */
  set(
    session: Session,
    artifact_id: string,
    fields: Partial<Pick<Working, "message" | "thread_ids" | "background_thread_ids">> = {},
  ): WorkingMark {
    const mark = this.find(session, artifact_id) ?? createMark(session, artifact_id);
    const background_thread_ids = [
      ...new Set([...mark.background_thread_ids, ...(fields.background_thread_ids ?? [])]),
    ];
    const thread_ids = [...new Set([...(fields.thread_ids ?? mark.thread_ids), ...background_thread_ids])];
    this.#marks.add(renewMark(Object.assign(mark, fields, { name: session.name, thread_ids, background_thread_ids })));
    this.#publishChange(mark);
    return mark;
  }

  addThread(session: Session, artifactId: string, threadId: string): void {
    this.set(session, artifactId, { thread_ids: [...this.getForegroundThreadIds(session, artifactId), threadId] });
  }

  renewAll(session: Session): number {
    return filterByKey(this.#marks, { session_id: session.id }).map(renewMark).length;
  }

  /** Removes `threadIds` from the matching marks, and deletes a mark that becomes empty. Returns the affected count. */
  removeThreads(key: Partial<ActivityKey>, threadIds: string[]): number {
    const affectedMarks = filterByKey(this.#marks, key).filter((mark) =>
      mark.thread_ids.some((id) => threadIds.includes(id)),
    );
    for (const mark of affectedMarks) this.#retainThreads(mark, (id) => !threadIds.includes(id));
    return affectedMarks.length;
  }

  /** Retains only background threads, after a publish or a turn. Returns the number of deleted marks. */
  clearForeground(key: Partial<ActivityKey>): number {
    const previousCount = this.#marks.size;
    for (const mark of filterByKey(this.#marks, key))
      this.#retainThreads(mark, (id) => mark.background_thread_ids.includes(id));
    return previousCount - this.#marks.size;
  }

  clear(key: Partial<ActivityKey>): number {
    const marks = filterByKey(this.#marks, key);
    for (const mark of marks) this.#retainThreads(mark, () => false);
    return marks.length;
  }

  sweep(): void {
    for (const mark of this.#marks) if (mark.expires_at < getTimestamp()) this.clear(mark);
  }

  #retainThreads(mark: WorkingMark, predicate: (threadId: string) => boolean): void {
    mark.thread_ids = mark.thread_ids.filter(predicate);
    mark.background_thread_ids = mark.background_thread_ids.filter(predicate);
    if (mark.thread_ids.length === 0) this.#marks.delete(mark);
    this.#publishChange(mark);
  }

  #publishChange({ artifact_id }: ActivityKey): void {
    this.#events.publish({ type: "working", artifact_id });
  }
}

function createMark({ id: session_id, agent_handle: agent, harness, name }: Session, artifact_id: string): WorkingMark {
  const timestamps = { started_at: getTimestamp(), last_heartbeat: getTimestamp(), expires_at: getTimestamp() };
  return {
    key: ulid(),
    agent,
    harness,
    name,
    message: null,
    thread_ids: [],
    background_thread_ids: [],
    session_id,
    artifact_id,
    ...timestamps,
  };
}

function renewMark(mark: WorkingMark): WorkingMark {
  const seconds = mark.background_thread_ids.length > 0 ? backgroundMarkTtlSeconds : markTtlSeconds;
  return Object.assign(mark, { last_heartbeat: getTimestamp(), expires_at: getTimestamp(seconds) });
}
