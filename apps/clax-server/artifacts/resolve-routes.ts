import { Hono } from "hono";
import { isOnServer, parseReference } from "../../../capabilities/clax/protocol/references.ts";
import type { Env } from "../http/caller.ts";
import { throwHttpError } from "../http/errors.ts";
import { getViewerOrigin, isMainHost, parseSiteArtifactId } from "../http/hosts.ts";
import type { Services } from "../services.ts";

/** No instances are connected, so a URL names either a local artifact or an external page. */
export function createResolveRoutes({ getPort }: Pick<Services, "getPort">): Hono<Env> {
  return new Hono<Env>().get("/resolve", (c) => {
    const text = c.req.query("url")?.trim() ?? "";
    const url = URL.parse(text);
    if (!url || !/^https?:$/.test(url.protocol))
      throwHttpError(400, "invalid_url", "url must be an http or https URL.");
    const isLocal =
      (isMainHost(url.host) || parseSiteArtifactId(url.host)) && isOnServer(url, new URL(getViewerOrigin(getPort())));
    const reference = isLocal ? parseReference(text) : undefined;
    if (isLocal && !reference) throwHttpError(400, "invalid_url", "url is on this server, but names no artifact.");
    return c.json(
      reference
        ? { kind: "local", artifact_id: reference.id, version: reference.version }
        : { kind: "page", url: text },
    );
  });
}
