import { ulid } from "ulid";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { Anchor, Comment } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import type { Session } from "../sessions/sessions.ts";
import type { Stores } from "../stores.ts";
import { getTimestamp } from "../time.ts";
import { type Author, createComment, getAuthorName, isAgent } from "./comments.ts";
import type { ThreadRouter } from "./thread-router.ts";
import type { ThreadRecord } from "./threads.ts";

export interface NewThread {
  artifact_id: string;
  version_n: number;
  anchor: Anchor;
  body: unknown;
  via_page: boolean;
  clip: Buffer | undefined;
}

const unresolvedFields = {
  status: "open",
  resolved_at: null,
  resolved_by: null,
  resolved_by_name: null,
  resolution_unseen: undefined,
} as const;

type Dependencies = Pick<
  Stores,
  "database" | "clips" | "owner" | "artifacts" | "versions" | "working" | "threads" | "deliveries" | "reports"
>;

/** Creates threads and applies comments and status changes to them. */
export class ThreadService {
  readonly #stores: Dependencies;
  readonly #threadRouter: ThreadRouter;

  constructor(stores: Dependencies, threadRouter: ThreadRouter) {
    this.#stores = stores;
    this.#threadRouter = threadRouter;
  }

  /** Looks up an ID from a route path: throws a 409 if it is a report's ID, and a 404 if it is unknown. */
  get(id: string, artifactId?: string): ThreadRecord {
    const thread = this.#stores.threads.find(id);
    if (thread && thread.artifact_id === (artifactId ?? thread.artifact_id)) return thread;
    const queue_id = this.#stores.reports.find(id)?.queue_id;
    if (queue_id)
      throwHttpError(409, "queue_report", "This is a report in a queue. Use the queue tools.", { queue_id });
    throwNotFound(`thread ${id}`);
  }

  create({ body, via_page, clip, ...location }: NewThread): ThreadRecord {
    const { versions, clips, owner, database } = this.#stores;
    const { files } = versions.get(location.artifact_id, location.version_n);
    if (location.anchor.file && !Object.hasOwn(files, location.anchor.file))
      throwHttpError(
        400,
        "invalid_anchor",
        `anchor.file ${quoteText(location.anchor.file)} is not in version ${location.version_n}.`,
      );
    const id = ulid();
    const comment = createComment(id, owner.viewer, body, via_page);
    if (clip) clips.write(location.artifact_id, id, clip);
    const unsentFields = { sent_to_agent: false, owner_session_id: null, sends: [], addressed_in: [] };
    const thread = {
      id,
      ...location,
      ...unresolvedFields,
      ...unsentFields,
      has_clip: Boolean(clip),
      created_at: getTimestamp(),
      comments: [comment],
    };
    return database.transaction(() => this.#threadRouter.routeComment(this.#stores.threads.save(thread), comment));
  }

  /** A user's comment reopens the thread. An agent's comment assigns it and acknowledges the agent's deliveries. */
  addComment(thread: ThreadRecord, comment: Comment, author: Author): ThreadRecord {
    const comments = [...thread.comments, comment];
    return this.#stores.database.transaction(() =>
      isAgent(author)
        ? this.#applyAgentResponse({ ...thread, comments }, author)
        : this.#threadRouter.routeComment(
            this.#stores.threads.save({ ...thread, ...unresolvedFields, comments }),
            comment,
          ),
    );
  }

  /** The edited comment gets a new ID, so an acknowledgement of the earlier text cannot suppress its delivery. */
  editComment(thread: ThreadRecord, commentId: string, body: unknown): ThreadRecord {
    const { database, deliveries, owner, threads } = this.#stores;
    const original =
      thread.comments.find(({ id, author_kind }) => id === commentId && author_kind === "viewer") ??
      throwNotFound("such comment of yours in this thread");
    const { id, body: newBody, created_at: edited_at } = createComment(thread.id, owner.viewer, body);
    if (newBody === original.body) return thread;
    const edited = { ...original, id, body: newBody, edited_at };
    const comments = thread.comments.map((comment) => (comment === original ? edited : comment));
    return database.transaction(() => {
      deliveries.deleteByComment(thread, original.id);
      return this.#threadRouter.routeComment(threads.save({ ...thread, ...unresolvedFields, comments }), edited);
    });
  }

  markSeen(thread: ThreadRecord): ThreadRecord {
    return this.#stores.threads.save({ ...thread, resolution_unseen: undefined });
  }

  resolve(thread: ThreadRecord, author: Author): ThreadRecord {
    if (thread.status === "resolved") return thread;
    const { database, artifacts, working } = this.#stores;
    const resolved_by = isAgent(author) ? `agent:${author.harness}` : `viewer:${author.public_id}`;
    const resolved = {
      ...thread,
      status: "resolved" as const,
      resolved_at: getTimestamp(),
      resolved_by,
      resolved_by_name: getAuthorName(author),
    };
    const saved = database.transaction(() => {
      if (!isAgent(author)) return this.#stores.threads.save(resolved);
      const addressed_in =
        thread.addressed_in.length > 0 ? thread.addressed_in : [artifacts.get(thread.artifact_id).current_version];
      return this.#applyAgentResponse({ ...resolved, addressed_in, resolution_unseen: true }, author);
    });
    working.removeThreads({}, [thread.id]);
    return saved;
  }

  /** Notifies recipients, because deliveries that were pending while the thread was resolved are due again. */
  reopen(thread: ThreadRecord): ThreadRecord {
    this.#stores.deliveries.notifyRecipients(thread);
    return this.#stores.threads.save({ ...thread, ...unresolvedFields });
  }

  delete({ id, artifact_id }: ThreadRecord): void {
    this.#stores.threads.delete(artifact_id, id);
    this.#stores.working.removeThreads({}, [id]);
    this.#stores.clips.remove(artifact_id, id);
  }

  #applyAgentResponse(thread: ThreadRecord, session: Session): ThreadRecord {
    const { deliveries, working } = this.#stores;
    this.#threadRouter.checkNotTaken(thread, session);
    const assignedThread = this.#threadRouter.assign(thread, session);
    deliveries.acknowledge(session, { thread_ids: [thread.id] });
    working.removeThreads({ session_id: session.id }, [thread.id]);
    return assignedThread;
  }
}
