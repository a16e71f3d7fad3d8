import { Hono } from "hono";
import * as v from "valibot";
import { decodeFiles, filesSchema } from "../artifacts/files.ts";
import { checkBaseVersion } from "../artifacts/versions.ts";
import { type Env, requireUser } from "../http/caller.ts";
import { throwHttpError } from "../http/errors.ts";
import { parseJsonBody } from "../http/input.ts";
import { countSchema, omitNullish } from "../schemas.ts";
import type { Services } from "../services.ts";
import { formatStatusLine } from "../text.ts";
import type { Session } from "./sessions.ts";

type Dependencies = Pick<
  Services,
  "artifacts" | "sessions" | "working" | "drafts" | "threads" | "reports" | "reportService"
>;

const workingSchema = v.strictObject({
  thread_ids: v.nullish(v.array(v.string())),
  message: v.nullish(v.string()),
  background: v.nullish(v.boolean()),
});
const draftSchema = v.strictObject({
  files: filesSchema,
  note: v.nullish(v.string(), ""),
  if_version: v.nullish(countSchema),
});

/** Routes for work in progress: working marks and drafts. */
export function createActivityRoutes(services: Dependencies): Hono<Env> {
  const { sessions, artifacts, threads, reports, reportService, working, drafts } = services;
  /** Validates `ids`, and renews the session's lease on reports among them. A report's artifact is not stored. */
  function checkWorkingTargets(session: Session, artifactId: string, ids: string[] = []): void {
    if (ids.length > 20) throwHttpError(400, "invalid_args", `thread_ids has ${ids.length} items; the limit is 20.`);
    const namedReports = ids.map((id) => reports.find(id)).filter((report) => report !== undefined);
    if (
      namedReports.length > 0 &&
      namedReports.length === ids.length &&
      namedReports.every(({ artifact }) => artifact.id === artifactId)
    ) {
      for (const report of namedReports) reportService.renew(report, session);
      return;
    }
    artifacts.get(artifactId);
    for (const id of ids) {
      if (threads.getInArtifact(artifactId, id).status !== "open")
        throwHttpError(400, "thread_not_open", `Thread ${id} is resolved.`);
    }
  }

  return new Hono<Env>()
    .get("/artifacts/:aid/working", (c) =>
      c.json({ working: working.listByArtifact(artifacts.get(c.req.param("aid")).id) }),
    )
    .post("/sessions/:sid/working/renew", (c) => {
      const session = sessions.get(c.req.param("sid"));
      drafts.renewAll(session);
      return c.json({ renewed: working.renewAll(session) });
    })
    .post("/sessions/:sid/working/end", (c) =>
      c.json({ cleared: working.clearForeground({ session_id: sessions.get(c.req.param("sid")).id }) }),
    )
    .put("/sessions/:sid/working/:aid", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const { thread_ids, message, background } = omitNullish(parseJsonBody(c, workingSchema));
      if (background && !thread_ids?.length)
        throwHttpError(400, "invalid_args", "thread_ids is required when background is true.");
      checkWorkingTargets(session, c.req.param("aid"), thread_ids);
      const { line, truncated } = formatStatusLine(message ?? "");
      const fields = {
        ...(background ? { background_thread_ids: thread_ids } : { thread_ids }),
        ...(message !== undefined && { message: line }),
      };
      return c.json({ working: working.set(session, c.req.param("aid"), fields), message_truncated: truncated });
    })
    .delete("/sessions/:sid/working/:aid", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const key = { session_id: session.id, artifact_id: c.req.param("aid") };
      const ids = c.req.query("thread_ids");
      const cleared = ids ? working.removeThreads(key, ids.split(",")) : working.clear(key);
      return c.json({ cleared: cleared > 0, working: working.find(session, key.artifact_id) ?? null });
    })
    .get("/artifacts/:aid/drafts", requireUser, (c) =>
      c.json({ drafts: drafts.listByArtifact(artifacts.get(c.req.param("aid")).id) }),
    )
    .put("/sessions/:sid/drafts/:aid", (c) => {
      const session = sessions.get(c.req.param("sid"));
      const artifact = artifacts.get(c.req.param("aid"));
      const { files, note, if_version } = parseJsonBody(c, draftSchema);
      checkBaseVersion(artifact, if_version ?? artifact.current_version);
      const { line, truncated } = formatStatusLine(note);
      const { token: _, ...draft } = drafts.put(session, artifact, decodeFiles(files), line);
      working.set(session, artifact.id);
      return c.json({ draft, note_truncated: truncated });
    })
    .delete("/sessions/:sid/drafts/:aid", (c) =>
      c.json({
        ended: drafts.remove({ session_id: sessions.get(c.req.param("sid")).id, artifact_id: c.req.param("aid") }),
      }),
    );
}
