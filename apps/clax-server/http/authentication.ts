import type { Context, MiddlewareHandler } from "hono";
import { getCookie } from "hono/cookie";
import { getOwnerCookieName } from "../access.ts";
import type { Services } from "../services.ts";
import type { Caller, Env } from "./caller.ts";
import { throwHttpError } from "./errors.ts";

type Dependencies = Pick<Services, "sessions" | "presence" | "access" | "getPort">;

export function createAuthenticationMiddleware(services: Dependencies): MiddlewareHandler<Env> {
  return (c, next) => {
    checkOrigin(c);
    const authorization = c.req.header("authorization");
    c.set(
      "caller",
      authorization === undefined ? authenticateBrowser(services, c) : authenticateToken(services, c, authorization),
    );
    return next();
  };
}

/** Rejects cross-origin requests, including those from published pages. */
function checkOrigin(c: Context): void {
  const origin = c.req.header("origin");
  const isCrossOrigin =
    origin === undefined
      ? ["same-site", "cross-site"].includes(c.req.header("sec-fetch-site") ?? "")
      : origin !== `http://${c.req.header("host")}`;
  if (isCrossOrigin) throwHttpError(403, "forbidden_origin", "The API rejects cross-origin requests.");
}

function authenticateToken(services: Dependencies, c: Context, authorization: string): Caller {
  if (!services.access.isToken(/^Bearer (.+)$/i.exec(authorization)?.[1])) {
    throwHttpError(401, "unauthorized", "The bearer token is invalid. It changes each time the server starts.");
  }
  const sessionId = c.req.header("x-clax-session");
  if (sessionId) return { kind: "agent", session: services.sessions.touch(sessionId) };
  return { kind: c.req.header("x-clax-channel") === "agent" ? "agent" : "cli" };
}

function authenticateBrowser(services: Dependencies, c: Context): Caller {
  const isReadRequest = c.req.method === "GET";
  // EventSource and image requests cannot set a header, so a GET may pass the proof in the query.
  const proof = c.req.header("x-clax-owner-proof") ?? (isReadRequest ? c.req.query("owner_proof") : undefined);
  if (
    !services.access.isOwnerCookie(getCookie(c, getOwnerCookieName(services.getPort()))) ||
    !services.access.isOwnerProof(proof)
  ) {
    throwHttpError(401, "no_credential", "This browser is not signed in. In Pi, run /clax open.");
  }
  if (!isReadRequest) services.presence.recordViewerActivity();
  return { kind: "browser" };
}
