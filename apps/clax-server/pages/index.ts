import { Hono } from "hono";
import { etag } from "hono/etag";
import { HttpError, throwHttpError } from "../http/errors.ts";
import { parseSiteArtifactId } from "../http/hosts.ts";
import { acceptsHtml, sendErrorNotice } from "./notice.ts";
import type { SignInDependencies } from "./sign-in.ts";
import { type SiteDependencies, serveSite } from "./site.ts";
import { serveViewer } from "./viewer.ts";

/** Serves browser content: the viewer on the main host, and each artifact on its own host. */
export function createPages(services: SiteDependencies & SignInDependencies): Hono {
  return new Hono().use(etag()).all("*", (context) => {
    context.header("cache-control", "no-cache");
    context.header("referrer-policy", "no-referrer");
    context.header("x-content-type-options", "nosniff");
    context.header("cross-origin-resource-policy", "same-origin");
    // Prevents pages from accessing each other by setting the same `document.domain`.
    context.header("origin-agent-cluster", "?1");

    const artifactId = parseSiteArtifactId(context.req.header("host"));
    try {
      if (!["GET", "HEAD"].includes(context.req.method))
        throwHttpError(404, "not_found", `Pages are static files, so they accept no ${context.req.method} request.`);
      return artifactId ? serveSite(context, services, artifactId) : serveViewer(context, services);
    } catch (error) {
      if (error instanceof HttpError && acceptsHtml(context))
        return sendErrorNotice(context, services.getPort(), error);
      throw error;
    }
  });
}
