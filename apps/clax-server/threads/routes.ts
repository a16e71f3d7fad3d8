import { type Context, Hono } from "hono";
import * as v from "valibot";
import type { Thread } from "../../../capabilities/clax/protocol/wire.ts";
import { maxNoteLength } from "../artifacts/publication.ts";
import { assertUser, type Env, getCallerSession, requireUser } from "../http/caller.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { parseFormBody, parseJsonBody, parseQuery, uploadSchema } from "../http/input.ts";
import { sendSandboxedFile } from "../http/output.ts";
import { checkLength, clampNumber } from "../limits.ts";
import { booleanTextSchema, countTextSchema, parseInput } from "../schemas.ts";
import type { Services } from "../services.ts";
import type { Session } from "../sessions/sessions.ts";
import { findClipError } from "../storage/clips.ts";
import { parseAnchor } from "./anchor.ts";
import { type Author, createComment, isAgent } from "./comments.ts";
import type { ThreadRecord } from "./threads.ts";
import { type ThreadViewDependencies, toCommentView, toThreadView } from "./views.ts";

type Dependencies = ThreadViewDependencies &
  Pick<Services, "clips" | "owner" | "artifacts" | "sessions" | "threads" | "threadRouter" | "threadService">;

const threadRoute = "/artifacts/:aid/threads/:tid";
const unsentThreadGuidance =
  "The person has not sent this thread to an agent, so nothing was written. Leave it until they do.";

const optionalTextSchema = v.nullish(v.string());
const roleSchema = v.nullish(v.picklist(["viewer", "agent"]), "viewer");
const listQuerySchema = v.object({
  include_resolved: v.optional(booleanTextSchema, "false"),
  limit: v.optional(countTextSchema, "50"),
  cursor: v.optional(v.string()),
});
const replySchema = v.strictObject({
  body: v.string(),
  author_kind: optionalTextSchema,
  via_page: v.nullish(v.boolean(), false),
  addressed: v.nullish(v.boolean()),
});
const editSchema = v.strictObject({ body: v.string() });
const resolveSchema = v.strictObject({ as: optionalTextSchema });
const recipientSchema = v.strictObject({ to: optionalTextSchema });
const batchSchema = v.strictObject({
  thread_ids: v.pipe(v.array(v.string()), v.minLength(1), v.maxLength(20)),
  note: optionalTextSchema,
  to: optionalTextSchema,
});

export function createThreadRoutes(services: Dependencies): Hono<Env> {
  const { artifacts, threads, threadService, threadRouter, sessions } = services;
  const toView = (c: Context<Env>, thread: ThreadRecord): Thread => toThreadView(services, thread, c.var.caller);
  const getThread = (c: Context<Env, typeof threadRoute>): ThreadRecord =>
    threadService.get(c.req.param("tid"), c.req.param("aid"));
  const resolveRecipient = (to?: string | null): Session | undefined =>
    typeof to === "string" ? sessions.getByHandleOrName(to) : undefined;

  /** Returns the author for the requested `role`, which the caller's credentials must permit. */
  function resolveAuthor(c: Context<Env>, role: unknown, code: string): Author {
    if (parseInput(roleSchema, role, code) === "agent") return getCallerSession(c.var.caller);
    assertUser(c.var.caller);
    return services.owner.viewer;
  }

  return new Hono<Env>()
    .get("/artifacts/:aid/threads", (c) => {
      const listQuery = parseQuery(c, listQuerySchema);
      const limit = clampNumber(listQuery.limit, 1, 200);
      const records = threads.listPage(
        artifacts.get(c.req.param("aid")).id,
        listQuery.include_resolved,
        limit + 1,
        listQuery.cursor,
      );
      return c.json({
        threads: records.slice(0, limit).map((thread) => toView(c, thread)),
        next_cursor: records[limit] ? records[limit - 1]?.id : null,
      });
    })
    .post("/artifacts/:aid/threads", requireUser, async (c) => {
      const form = await parseFormBody(c);
      const clip = parseInput(v.optional(uploadSchema), form.clip, "invalid_multipart", "clip")?.bytes;
      const clip_error = clip && findClipError(clip);
      const thread = threadService.create({
        artifact_id: artifacts.get(c.req.param("aid")).id,
        version_n: parseInput(countTextSchema, form.version, "invalid_version", "version"),
        anchor: parseAnchor(form.anchor),
        body: form.body,
        via_page: parseInput(v.optional(booleanTextSchema, "false"), form.via_page, "invalid_via_page", "via_page"),
        clip: clip_error ? undefined : clip,
      });
      return c.json({ thread: toView(c, thread), clip_error }, 201);
    })
    .post("/artifacts/:aid/:_{threads:send}", requireUser, (c) => {
      const { id } = artifacts.get(c.req.param("aid"));
      const { thread_ids, note, to } = parseJsonBody(c, batchSchema, "invalid_args");
      checkLength("note", note, maxNoteLength);
      const getNamedThreads = (): ThreadRecord[] =>
        [...new Set(thread_ids)].map((threadId) => threads.getInArtifact(id, threadId));
      return c.json({
        ...threadRouter.sendBatch(getNamedThreads(), note?.trim() || null, resolveRecipient(to)),
        threads: getNamedThreads().map((thread) => toView(c, thread)),
      });
    })
    .get(threadRoute, (c) => c.json({ thread: toView(c, getThread(c)) }))
    .delete(threadRoute, requireUser, (c) => {
      threadService.delete(getThread(c));
      return c.json({ deleted: true, thread_id: c.req.param("tid") });
    })
    .get(`${threadRoute}/clip`, (c) => {
      const { id, artifact_id, has_clip } = getThread(c);
      return has_clip
        ? sendSandboxedFile(c, services.clips.read(artifact_id, id))
        : throwNotFound("clip for this thread");
    })
    .post(`${threadRoute}/comments`, (c) => {
      const { body, author_kind, via_page, addressed } = parseJsonBody(c, replySchema);
      const author = resolveAuthor(c, author_kind, "invalid_author_kind");
      const thread = getThread(c);
      if (addressed)
        throwHttpError(400, "invalid_args", "`addressed` is for live pages. Publish with `addresses` instead.");
      if (isAgent(author) && !thread.sent_to_agent) return c.json({ guidance: unsentThreadGuidance });
      const comment = createComment(thread.id, author, body, via_page);
      return c.json(
        {
          comment: toCommentView(comment, c.var.caller),
          thread: toView(c, threadService.addComment(thread, comment, author)),
        },
        201,
      );
    })
    .patch(`${threadRoute}/comments/:cid`, requireUser, (c) => {
      const { body } = parseJsonBody(c, editSchema);
      return c.json({ thread: toView(c, threadService.editComment(getThread(c), c.req.param("cid"), body)) });
    })
    .post(`${threadRoute}/seen`, requireUser, (c) =>
      c.json({ thread: toView(c, threadService.markSeen(getThread(c))) }),
    )
    .post(`${threadRoute}/resolve`, (c) => {
      const author = resolveAuthor(c, parseJsonBody(c, resolveSchema).as, "invalid_resolver");
      const thread = getThread(c);
      if (isAgent(author) && !thread.sent_to_agent) return c.json({ guidance: unsentThreadGuidance });
      return c.json({ thread: toView(c, threadService.resolve(thread, author)) });
    })
    .post(`${threadRoute}/reopen`, requireUser, (c) =>
      c.json({ thread: toView(c, threadService.reopen(getThread(c))) }),
    )
    .post(`${threadRoute}/send`, requireUser, (c) =>
      c.json({
        thread: toView(c, threadRouter.send(getThread(c), resolveRecipient(parseJsonBody(c, recipientSchema).to))),
      }),
    )
    .post("/sessions/:sid/threads/:tid/handoff", (c) => {
      const session = sessions.get(c.req.param("sid"));
      return c.json({
        thread: toView(
          c,
          threadRouter.handOff(
            threadService.get(c.req.param("tid")),
            session,
            resolveRecipient(parseJsonBody(c, recipientSchema).to),
          ),
        ),
      });
    });
}
