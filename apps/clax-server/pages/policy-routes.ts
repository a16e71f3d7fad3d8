import { Hono, type MiddlewareHandler } from "hono";
import * as v from "valibot";
import {
  type PagePolicy,
  parseExternalOrigin,
  problemKinds,
  problemLimits,
} from "../../../capabilities/clax/protocol/page-policy.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { ArtifactRecord } from "../artifacts/artifacts.ts";
import type { Env } from "../http/caller.ts";
import { throwHttpError } from "../http/errors.ts";
import { parseJsonBody } from "../http/input.ts";
import { countSchema } from "../schemas.ts";
import type { Services } from "../services.ts";

type Dependencies = Pick<Services, "artifacts" | "pageProblems" | "sessions" | "watches" | "getPort">;

const maxAllowedOrigins = 50;

const policySchema = v.strictObject({
  allowed_origins: v.optional(v.pipe(v.array(v.pipe(v.string(), v.maxLength(270))), v.maxLength(maxAllowedOrigins))),
  content_security_policy: v.optional(v.picklist(["self", "unrestricted"])),
});
const problemSchema = v.strictObject({
  kind: v.picklist(problemKinds),
  text: v.pipe(v.string(), v.maxLength(problemLimits.textLength)),
});
const reportSchema = v.strictObject({
  version: countSchema,
  problems: v.pipe(v.array(problemSchema), v.maxLength(problemLimits.count)),
  send: v.optional(v.boolean(), false),
});

/** The token is not sufficient, because an agent's shell can use the command line. */
const requireBrowser: MiddlewareHandler<Env> = (c, next) => {
  if (c.var.caller.kind !== "browser") throwHttpError(403, "browser_required", "The user must do this in the viewer.");
  return next();
};

/** Returns the change for a request by any caller: `self` applies immediately, and `unrestricted` awaits the user. */
export function requestPolicy(current: PagePolicy, requested: "self" | "unrestricted"): PagePolicy {
  return requested === "self"
    ? { content_security_policy: "self", allowed_origins: [], unrestricted_requested: false }
    : { unrestricted_requested: current.content_security_policy !== "unrestricted" };
}

function describePolicy({ id, title, content_security_policy, allowed_origins = [] }: ArtifactRecord): string {
  const sources =
    content_security_policy === "unrestricted" ? "any site" : allowed_origins.join(", ") || "no other site";
  return `The person has decided that ${quoteText(title)} (artifact ${id}) may load from ${sources}.`;
}

/** Routes with which the viewer reports a page's problems and changes what the page may load. */
export function createPolicyRoutes(services: Dependencies): Hono<Env> {
  const { artifacts, pageProblems, sessions, watches } = services;
  return new Hono<Env>()
    .patch("/artifacts/:aid/policy", requireBrowser, (c) => {
      const artifact = artifacts.get(c.req.param("aid"));
      const policy = parseJsonBody(c, policySchema);
      const invalidOrigin = policy.allowed_origins?.find(
        (text) => parseExternalOrigin(text, services.getPort()) !== text,
      );
      if (invalidOrigin !== undefined)
        throwHttpError(400, "invalid_args", `${quoteText(invalidOrigin)} is not the origin of another server.`);
      artifacts.save({
        ...artifact,
        ...policy,
        ...(policy.content_security_policy && { unrestricted_requested: false }),
      });
      const note = describePolicy(artifacts.get(artifact.id));
      for (const { session_id } of watches.listByArtifact(artifact.id)) sessions.addNote(session_id, note);
      // The page reloads under the new policy, and reports the problems that remain.
      pageProblems.clear(artifact.id);
      return c.body(null, 204);
    })
    .post("/artifacts/:aid/problems", requireBrowser, (c) => {
      const artifact = artifacts.get(c.req.param("aid"));
      const { version, problems, send } = parseJsonBody(c, reportSchema);
      return c.json({
        watchers: version === artifact.current_version ? pageProblems.record(artifact, problems, send) : 0,
      });
    });
}
