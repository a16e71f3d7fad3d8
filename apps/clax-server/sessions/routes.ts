import { Hono } from "hono";
import * as v from "valibot";
import type { Env } from "../http/caller.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { parseJsonBody } from "../http/input.ts";
import type { Services } from "../services.ts";
import { registrationSchema, type Session, toAgent } from "./sessions.ts";

type Dependencies = Pick<Services, "owner" | "artifacts" | "sessions" | "watches" | "watchService" | "sessionService">;

const patchSchema = v.strictObject({
  ended: v.nullish(v.boolean()),
  heartbeat: v.nullish(v.boolean()),
  name: v.nullish(v.string()),
});
const watchSchema = v.strictObject({ replies_armed: v.nullish(v.boolean(), true) });

const pushSettings = { tier: "inject", available: true, reason: null };
/** The server has one user, so every session has all rights. */
const rights = ["clax-artifacts", "clax-comments", "clax-db", "clax-ask"].map((type) => ({
  type,
  actions: ["*"],
  locations: ["*"],
}));

export function createSessionRoutes(services: Dependencies): Hono<Env> {
  const { sessions, watches, artifacts, owner, sessionService, watchService } = services;
  function toSessionView(session: Session): object {
    const { lapsed_watches: _watches, note: _note, ...fields } = session;
    return { ...fields, last_seen_at: sessions.getLastSeen(session) };
  }

  return new Hono<Env>()
    .get("/agents", (c) => c.json({ agents: sessions.listLive().map(toAgent) }))
    .post("/sessions", (c) =>
      c.json(
        { session: toSessionView(sessionService.register(parseJsonBody(c, registrationSchema, "invalid_args"))) },
        201,
      ),
    )
    .get("/sessions/:sid", (c) => {
      const user = { public_id: owner.viewer.public_id, name: owner.viewer.display_name, owner: true };
      return c.json({
        session: toSessionView(sessions.find(c.req.param("sid")) ?? throwNotFound(`session ${c.req.param("sid")}`)),
        push: pushSettings,
        person: user,
        rights,
      });
    })
    .patch("/sessions/:sid", (c) => {
      let session = sessions.get(c.req.param("sid"));
      const { ended, heartbeat, name } = parseJsonBody(c, patchSchema);
      if (typeof name === "string") session = sessionService.rename(session, name);
      else if (!ended && !heartbeat)
        throwHttpError(400, "invalid_session_patch", "One of ended, heartbeat or name is required.");
      return c.json({ session: toSessionView(ended ? sessionService.end(session) : session) });
    })
    .get("/sessions/:sid/watches", (c) =>
      c.json({ watches: watches.listBySession(sessions.get(c.req.param("sid")).id) }),
    )
    .put("/sessions/:sid/watches/:aid", (c) => {
      const { sid, aid } = c.req.param();
      return c.json({
        watch: watchService.set(sessions.get(sid), artifacts.get(aid).id, parseJsonBody(c, watchSchema).replies_armed),
      });
    })
    .delete("/sessions/:sid/watches/:aid", (c) => {
      watches.remove(sessions.get(c.req.param("sid")).id, c.req.param("aid"));
      return c.body(null, 204);
    });
}
