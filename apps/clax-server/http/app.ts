import { type Context, Hono } from "hono";
import type { EmbeddedServer } from "../../../capabilities/clax/protocol/embedded.ts";
import { createResolveRoutes } from "../artifacts/resolve-routes.ts";
import { createArtifactRoutes } from "../artifacts/routes.ts";
import { createTagRoutes } from "../artifacts/tag-routes.ts";
import { createDocumentRoutes } from "../documents/routes.ts";
import { createFeedbackRoutes } from "../feedback/routes.ts";
import { createPages } from "../pages/index.ts";
import { createPolicyRoutes } from "../pages/policy-routes.ts";
import { createQuestionRoutes } from "../questions/routes.ts";
import { createReportRoutes } from "../queues/report-routes.ts";
import { createQueueRoutes } from "../queues/routes.ts";
import type { Services } from "../services.ts";
import { createActivityRoutes } from "../sessions/activity-routes.ts";
import { createSessionRoutes } from "../sessions/routes.ts";
import { translateStorageError } from "../storage/errors.ts";
import { createThreadRoutes } from "../threads/routes.ts";
import { getTimestamp } from "../time.ts";
import { createAuthenticationMiddleware } from "./authentication.ts";
import { createBrowserRoutes } from "./browser-routes.ts";
import { type Env, requireToken } from "./caller.ts";
import { HttpError, throwHttpError, throwNotFound } from "./errors.ts";
import { getViewerOrigin, isMainHost, parseSiteArtifactId } from "./hosts.ts";
import { readBody } from "./input.ts";
import { createUnavailableRoutes } from "./unavailable-routes.ts";

type Identity = Pick<EmbeddedServer, "pid" | "version" | "started_at">;

/** Routes by Host header: to the API and viewer, to an artifact's origin, or to a 403. */
export function createApp(services: Services, identity: Identity, shutDown: () => void): Hono {
  const pages = withErrorHandler(createPages(services));
  return withErrorHandler(new Hono())
    .use(async (c, next) => {
      const host = c.req.header("host");
      if (parseSiteArtifactId(host)) return pages.fetch(c.req.raw, c.env);
      if (!isMainHost(host))
        throwHttpError(
          403,
          "forbidden_host",
          `The Host header is not allowed. Use ${getViewerOrigin(services.getPort())}/.`,
        );
      return next();
    })
    .get("/healthz", (c) => c.json({ ...identity, commit: null, build: "embedded" }))
    .route("/api", createApi(services, shutDown))
    .all("*", (c) => pages.fetch(c.req.raw, c.env));
}

function createApi(services: Services, shutDown: () => void): Hono<Env> {
  const api = new Hono<Env>()
    .use((c, next) => {
      c.header("cache-control", "no-store");
      c.header("x-content-type-options", "nosniff");
      return next();
    })
    .use(createAuthenticationMiddleware(services), readBody)
    .use("/sessions/*", requireToken)
    // No response is sent: the connection closes on exit, which signals that the port and the lock are released.
    .post("/shutdown", requireToken, () => new Promise(shutDown));
  const routeFactories = [
    createArtifactRoutes,
    createResolveRoutes,
    createTagRoutes,
    createSessionRoutes,
    createActivityRoutes,
    createThreadRoutes,
    createFeedbackRoutes,
    createQuestionRoutes,
    createDocumentRoutes,
    createQueueRoutes,
    createReportRoutes,
    createBrowserRoutes,
    createPolicyRoutes,
    createUnavailableRoutes,
  ];
  for (const createRoutes of routeFactories) api.route("/", createRoutes(services));
  return api.all("*", (c) => throwNotFound(`route ${c.req.method} ${c.req.path}`));
}

function handleUnexpectedError(c: Context, error: Error): HttpError {
  console.error(getTimestamp(), c.req.method, c.req.path, error);
  return (
    translateStorageError(error) ??
    new HttpError(500, "internal", "Internal server error. See embedded/server.log in the Clax home.")
  );
}

function withErrorHandler(app: Hono): Hono {
  return app.onError((error, c) => {
    const { status, code, message, details } = error instanceof HttpError ? error : handleUnexpectedError(c, error);
    return c.json({ error: { code, message, ...details } }, status);
  });
}
