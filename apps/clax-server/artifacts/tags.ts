import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { Tag } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { generateTagId } from "../ids.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { getTimestamp } from "../time.ts";
import type { ArtifactRecord } from "./artifacts.ts";

export type TagFields = Partial<Pick<Tag, "name" | "colour" | "description">>;

export function findTag(tags: Tag[], nameOrId: string): Tag | undefined {
  const searchTerm = nameOrId.trim().toLowerCase();
  return tags.find(({ id, name }) => id === searchTerm || name.toLowerCase() === searchTerm);
}

export class TagStore {
  readonly #table: Table<Tag>;
  readonly #database: Database;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#database = database;
    this.#events = events;
    this.#table = new Table(database, "tags");
  }

  list(): Tag[] {
    return this.#table.findAll().sort((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
  }

  get(id: string): Tag {
    return this.#table.find("id = ?", id) ?? throwNotFound(`tag ${id}`);
  }

  /** Returns the number of artifacts by tag ID. */
  countArtifactsByTag(): Map<string, number> {
    const sql =
      "SELECT tag.value AS id, count(*) AS n FROM artifacts, json_each(record, '$.tag_ids') AS tag GROUP BY tag.value";
    return new Map(this.#database.queryRows<{ id: string; n: number }>(sql).map(({ id, n }) => [id, n]));
  }

  create(fields: TagFields & { name: string }): Tag {
    if (this.#table.count() >= 500)
      throwHttpError(429, "limit_reached", "The limit of 500 tags is reached. Delete one first.");
    return this.save({
      id: generateTagId(),
      colour: "gray",
      description: null,
      ...fields,
      created_at: getTimestamp(),
      updated_at: getTimestamp(),
    });
  }

  save(tag: Tag): Tag {
    const existingTag = findTag(this.list(), tag.name);
    if (existingTag && existingTag.id !== tag.id)
      throwHttpError(409, "tag_exists", `The tag ${quoteText(existingTag.name)} exists already.`);
    this.#events.publish({ type: "tags" });
    return this.#table.save({ ...tag, updated_at: getTimestamp() });
  }

  /** The ID remains in artifacts' `tag_ids`, where views ignore it. */
  delete({ id }: Tag): void {
    this.#table.remove("id = ?", id);
    this.#events.publish({ type: "tags" });
  }

  /** Returns the tags that `artifact` has after the changes. The caller saves them. */
  resolveChanges(artifact: ArtifactRecord, add: string[], remove: string[]): { tags: Tag[]; changed: boolean } {
    const allTags = this.list();
    const resolveTag = (name: string): Tag => findTag(allTags, name) ?? throwUnknownTag(name, allTags);
    const previousTags = allTags.filter(({ id }) => artifact.tag_ids.includes(id));
    const requestedTags = new Set([...previousTags, ...add.map(resolveTag)]);
    for (const name of remove) requestedTags.delete(resolveTag(name));
    if (requestedTags.size > 20)
      throwHttpError(400, "too_many_tags", `The artifact would have ${requestedTags.size} tags; the limit is 20.`);
    const tags = allTags.filter((tag) => requestedTags.has(tag));
    const changed = tags.length !== previousTags.length || previousTags.some((tag) => !requestedTags.has(tag));
    return { tags, changed };
  }
}

function throwUnknownTag(name: string, tags: Tag[]): never {
  const knownNames = tags.map((tag) => quoteText(tag.name)).join(", ") || "none";
  throwHttpError(
    400,
    "unknown_tag",
    `There is no tag ${quoteText(name.slice(0, 80))}. The user creates tags in the gallery. Existing tags: ${knownNames}.`,
  );
}
