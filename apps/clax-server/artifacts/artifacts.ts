import { isArtifactId } from "../../../capabilities/clax/protocol/ids.ts";
import type { PagePolicy } from "../../../capabilities/clax/protocol/page-policy.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { generateArtifactId } from "../ids.ts";
import { checkLength } from "../limits.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { hasControlCharacters } from "../text.ts";
import { getTimestamp } from "../time.ts";

export type ArtifactDetails = Pick<
  Artifact,
  "title" | "description" | "icon" | "capabilities" | "pinned" | "forked_from" | "untitled"
>;

export interface ArtifactRecord
  extends ArtifactDetails,
    PagePolicy,
    Pick<Artifact, "id" | "created_at" | "updated_at" | "current_version" | "owner_session_id"> {
  tag_ids: string[];
}

/**
 * Format characters, which can hide or reorder text, except the joiners, marks and tags that scripts and emoji need.
 */
const invisibleCharacters = /(?![\u200c-\u200f\u061c\u{e0020}-\u{e007f}])\p{Cf}/u;

export class ArtifactStore {
  readonly #table: Table<ArtifactRecord>;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#events = events;
    this.#table = new Table(database, "artifacts");
  }

  find(id: string): ArtifactRecord | undefined {
    return this.#table.find("id = ?", id);
  }

  get(id: string): ArtifactRecord {
    if (!isArtifactId(id))
      throwHttpError(
        400,
        "invalid_id",
        `Invalid artifact ID ${quoteText(id.slice(0, 40))}: expected 12 lowercase base32 characters.`,
      );
    return this.find(id) ?? throwNotFound(`artifact ${id}`);
  }

  count(): number {
    return this.#table.count();
  }

  /** Returns pinned artifacts first, then by `updated_at` descending. */
  list(): ArtifactRecord[] {
    const compareDescending = (a: string, b: string): number => Number(a < b) - Number(a > b);
    return this.#table
      .findAll("TRUE ORDER BY seq DESC")
      .sort((a, b) => Number(b.pinned) - Number(a.pinned) || compareDescending(a.updated_at, b.updated_at));
  }

  /** Creates an artifact without a version. The caller must add one in the same transaction. */
  create(details: Partial<ArtifactDetails>, creator: Session | undefined): ArtifactRecord {
    const defaults = {
      title: "",
      description: null,
      icon: null,
      capabilities: {},
      pinned: false,
      tag_ids: [],
      current_version: 0,
    };
    return this.save({
      id: generateArtifactId(),
      ...defaults,
      ...details,
      owner_session_id: creator?.id ?? null,
      created_at: getTimestamp(),
      updated_at: getTimestamp(),
    });
  }

  save(artifact: ArtifactRecord): ArtifactRecord {
    if (artifact.title.trim() === "")
      throwHttpError(400, "invalid_args", "title is missing or blank. An artifact requires one.");
    for (const [name, limit] of [
      ["title", 200],
      ["description", 1000],
      ["icon", 40],
    ] as const) {
      const text = artifact[name] ?? "";
      checkLength(name, text, limit);
      if (hasControlCharacters(text) || invisibleCharacters.test(text))
        throwHttpError(400, "invalid_args", `${name} contains a control or invisible character. Remove it.`);
    }
    this.#events.publish({ type: "artifact", artifact_id: artifact.id });
    return this.#table.save(artifact);
  }

  delete(id: string): void {
    this.#table.remove("id = ?", id);
    this.#events.publish({ type: "artifact_deleted", artifact_id: id });
  }
}
