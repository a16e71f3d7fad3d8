import { Hono } from "hono";
import type { Env } from "./caller.ts";
import { throwHttpError } from "./errors.ts";

/** Throws a 501 that names the unsupported `feature` and its `requirement`. */
export function throwNotAvailable(feature: string, requirement: string): never {
  throwHttpError(
    501,
    "not_available",
    `${feature} needs ${requirement}. This is the embedded server; install Clax to get it.`,
  );
}

export function createUnavailableRoutes(): Hono<Env> {
  const rejectLivePage = (): never =>
    throwNotAvailable("A page on another server (a live page)", "the real Clax and its Chrome extension");
  const rejectInstance = (): never =>
    throwNotAvailable("Connecting an instance", "the real Clax and a hosted Clax to sign in to");
  return new Hono<Env>()
    .post("/artifacts/:aid/push", () =>
      throwHttpError(
        404,
        "no_remote",
        "Publishing in public needs a hosted Clax, and the embedded server connects to none. Install Clax, then connect an instance.",
      ),
    )
    .post("/sessions/:sid/git-token/:aid", () => throwNotAvailable("A git remote", "a hosted Clax"))
    .all("/remotes/*", rejectInstance)
    .all("/sessions/:sid/remote-watches", rejectInstance)
    .all("/live/*", rejectLivePage)
    .all("/sessions/:sid/live-watches", rejectLivePage)
    .all("/queues/:qid/:route{service-grants|reporter-tokens}", () =>
      throwNotAvailable("Filing reports from another app", "the real Clax"),
    )
    .all("/queue-requests/*", () => throwNotAvailable("A queue with a grant for another app", "the real Clax"))
    .all("/sessions/:sid/approvals/*", () =>
      throwHttpError(
        400,
        "nothing_withheld",
        "The embedded server has one user, so no content is withheld for approval.",
      ),
    )
    .post("/sessions/:sid/tool-calls", (c) => c.json({ recorded: false }));
}
