import { maxContentBytes } from "../../../capabilities/clax/protocol/limits.ts";
import type { Draft } from "../../../capabilities/clax/protocol/wire.ts";
import type { ArtifactRecord } from "../artifacts/artifacts.ts";
import { computeTotalSize, type FileChanges } from "../artifacts/files.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError } from "../http/errors.ts";
import { generateSecret } from "../ids.ts";
import { getElapsedSeconds, getTimestamp } from "../time.ts";
import { type ActivityKey, filterByKey } from "./activity-key.ts";
import type { Session } from "./sessions.ts";

const draftTtlSeconds = 120;
const maxUpdatesPerSecond = 2;

interface DraftEntry extends ActivityKey {
  draft: Draft;
  files: FileChanges;
  /** The times of the updates within the rate limit window, oldest first. */
  updateTimes: number[];
  renewedAt: string;
}

/** Holds agents' unpublished file changes in memory, each as an overlay on a base version. */
export class DraftStore {
  readonly #entries = new Set<DraftEntry>();
  readonly #events: EventBus;

  constructor(events: EventBus) {
    this.#events = events;
  }

  listByArtifact(artifact_id: string): Draft[] {
    return filterByKey(this.#entries, { artifact_id }).map(({ draft }) => draft);
  }

  findByToken(artifact_id: string, agent: string, token: string): DraftEntry | undefined {
    return filterByKey(this.#entries, { artifact_id }).find(
      ({ draft }) => draft.agent === agent && draft.token === token,
    );
  }

  put(session: Session, artifact: ArtifactRecord, files: FileChanges, note: string | null): Draft {
    const key = { session_id: session.id, artifact_id: artifact.id };
    const [previous] = filterByKey(this.#entries, key);
    if (files.size === 0) throwHttpError(400, "invalid_args", "files is empty. A draft requires at least one file.");
    if (computeTotalSize(files.values()) > maxContentBytes.draft)
      throwHttpError(413, "too_large", "A draft may be at most 1 MiB. Publish larger changes.");
    if (!previous && (this.#entries.size >= 64 || filterByKey(this.#entries, { session_id: session.id }).length >= 8)) {
      throwHttpError(
        429,
        "limit_reached",
        "The limit of drafts (8 per session, 64 in total) is reached. End one first.",
      );
    }
    const recentUpdateTimes = previous?.updateTimes.filter((time) => time > Date.now() - 1000) ?? [];
    if (recentUpdateTimes.length >= maxUpdatesPerSecond) {
      throwHttpError(429, "rate_limited", `The limit of ${maxUpdatesPerSecond} draft updates per second is reached.`, {
        retry_after_ms: Math.min(...recentUpdateTimes) + 1000 - Date.now(),
      });
    }
    const { agent_handle: agent, harness, name } = session;
    const draft = {
      artifact_id: artifact.id,
      agent,
      harness,
      name,
      base_version: artifact.current_version,
      paths: [...files.keys()].sort(),
      note,
      updated_at: getTimestamp(),
      token: generateSecret(),
    };
    this.remove(key);
    this.#entries.add({
      ...key,
      draft,
      files,
      updateTimes: [...recentUpdateTimes, Date.now()],
      renewedAt: draft.updated_at,
    });
    this.#events.publish({ type: "drafts", artifact_id: artifact.id });
    return draft;
  }

  remove(key: Partial<ActivityKey>): boolean {
    const entries = filterByKey(this.#entries, key);
    for (const entry of entries) {
      this.#entries.delete(entry);
      this.#events.publish({ type: "drafts", artifact_id: entry.artifact_id });
    }
    return entries.length > 0;
  }

  renewAll(session: Session): void {
    for (const entry of filterByKey(this.#entries, { session_id: session.id })) entry.renewedAt = getTimestamp();
  }

  sweep(): void {
    for (const entry of this.#entries) if (getElapsedSeconds(entry.renewedAt) > draftTtlSeconds) this.remove(entry);
  }
}
