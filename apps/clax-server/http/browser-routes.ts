import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import * as v from "valibot";
import type { Change } from "../../../capabilities/clax/protocol/wire.ts";
import { loginCodeTtlSeconds, siteCodeTtlSeconds } from "../access.ts";
import { createLineSchema } from "../schemas.ts";
import type { Services } from "../services.ts";
import { type Env, requireToken, requireUser } from "./caller.ts";
import { getViewerOrigin } from "./hosts.ts";
import { parseJsonBody } from "./input.ts";

type Dependencies = Pick<Services, "events" | "owner" | "artifacts" | "presence" | "access" | "getPort">;

const keepAliveIntervalMs = 15_000;

// Browsers resolve `//host` and `/\host` to other origins, after stripping tabs and line breaks.
const localPathSchema = v.pipe(
  v.string(),
  v.maxLength(2048),
  v.regex(/^\/(?![/\\])[!-~]*$/, "Expected a path on this server, such as /inbox"),
);
const loginSchema = v.strictObject({ next: v.nullish(localPathSchema, "/") });
const profileSchema = v.strictObject({
  display_name: createLineSchema(40),
});

/** Routes for sign-in, the user's display name and the viewer's event stream. */
export function createBrowserRoutes(services: Dependencies): Hono<Env> {
  return new Hono<Env>()
    .post("/browser-login", requireToken, (c) => {
      const { next } = parseJsonBody(c, loginSchema, "invalid_next");
      const path = `/login?${new URLSearchParams({ code: services.access.issueLogin(next), next })}`;
      return c.json({ path, url: getViewerOrigin(services.getPort()) + path, expires_in: loginCodeTtlSeconds }, 201);
    })
    .post("/artifacts/:aid/site-code", requireUser, (c) => {
      const { id } = services.artifacts.get(c.req.param("aid"));
      return c.json({ code: services.access.issueSiteCode(id), expires_in: siteCodeTtlSeconds }, 201);
    })
    .get("/viewers/me", requireUser, (c) => c.json({ viewer: services.owner.viewer }))
    .put("/viewers/me", requireUser, (c) => {
      services.owner.rename(parseJsonBody(c, profileSchema, "invalid_name").display_name);
      return c.json({ viewer: services.owner.viewer });
    })
    .get("/events", requireUser, (c) =>
      streamSSE(c, async (stream) => {
        const sendChange = (change: Change): Promise<void> =>
          stream.writeSSE({ event: change.type, data: JSON.stringify(change) });
        const unsubscribe = services.events.subscribe(sendChange);
        const unregisterViewer = services.presence.registerViewer();
        const keepAliveTimer = setInterval(() => stream.write(": keep-alive\n\n"), keepAliveIntervalMs);
        sendChange({ type: "ready" });
        await new Promise<void>((resolve) => stream.onAbort(resolve));
        clearInterval(keepAliveTimer);
        unregisterViewer();
        unsubscribe();
      }),
    );
}
