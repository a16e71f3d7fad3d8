import { ulid } from "ulid";
import type { Comment, Viewer } from "../../../capabilities/clax/protocol/wire.ts";
import { createNonBlankTextSchema, parseInput } from "../schemas.ts";
import type { Session } from "../sessions/sessions.ts";
import { getTimestamp } from "../time.ts";

export type Author = Session | Viewer;

export const isAgent = (author: Author): author is Session => "harness" in author;

export const getAuthorName = (author: Author): string => (isAgent(author) ? author.name : author.display_name);

export function createComment(thread_id: string, author: Author, body: unknown, via_page = false): Comment {
  return {
    id: ulid(),
    thread_id,
    author_kind: isAgent(author) ? "agent" : "viewer",
    author_name: getAuthorName(author),
    author_public_id: isAgent(author) ? null : author.public_id,
    via_harness: isAgent(author) ? author.harness : null,
    via_page,
    body: parseInput(createNonBlankTextSchema(10_000), body, "invalid_comment", "body"),
    created_at: getTimestamp(),
  };
}

/** Returns the distinct `@name` mentions. An `@` must begin a word, and a trailing dot is not part of the name. */
export function extractMentions({ body, via_page }: Comment): string[] {
  const mentions = via_page ? [] : body.matchAll(/(?<![\p{L}\p{N}_.-])@([\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*)/gu);
  return [...new Set(Array.from(mentions, ([, name = ""]) => name))];
}
