import type { MiddlewareHandler } from "hono";
import type { Session } from "../sessions/sessions.ts";
import { throwHttpError } from "./errors.ts";

export interface Caller {
  /** `agent` and `cli` authenticate with the token. `cli` and `browser` act as the user. */
  kind: "agent" | "cli" | "browser";
  session?: Session;
}

export interface Env {
  Variables: { caller: Caller; body: ArrayBuffer };
}

export const requireToken: MiddlewareHandler<Env> = (c, next) => {
  if (c.var.caller.kind === "browser")
    throwHttpError(403, "forbidden", "This route requires the server's bearer token.");
  return next();
};

export const requireUser: MiddlewareHandler<Env> = (c, next) => {
  assertUser(c.var.caller);
  return next();
};

export function assertUser(caller: Caller): void {
  if (caller.kind === "agent")
    throwHttpError(403, "not_for_agents", "Agents cannot use this route. The user must do this in the viewer.");
}

export function getCallerSession(caller: Caller): Session {
  return (
    caller.session ?? throwHttpError(400, "no_session", "This route requires an agent's session ID in X-Clax-Session.")
  );
}
