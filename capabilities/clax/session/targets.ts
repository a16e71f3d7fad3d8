import { isArtifactId } from "../protocol/ids.ts";
import { truncateCodePoints } from "../protocol/limits.ts";
import { type ArtifactReference, isOnServer, parseReference } from "../protocol/references.ts";
import { type ErrorBody, throwClaxError } from "../transport/errors.ts";
import { parseJsonObject } from "../transport/http.ts";
import type { Requester } from "./requester.ts";

/** An artifact, and the route under which it is served. */
export interface ArtifactTarget extends ArtifactReference {
  route: string;
  /** Set if the artifact is on another Clax instance that the current server is connected to. */
  remoteInstance?: { remote: string; origin: string; name: string; url: string; mirror?: string };
}

/** A page on some other web server, which Clax may know as a live page. */
export interface WebPage {
  pageUrl: string;
}

type ResolveResponse = Partial<
  Record<"kind" | "artifact_id" | "remote" | "origin" | "name" | "url" | "mirror", string>
> & {
  version?: number | null;
  request?: unknown;
};

export const getArtifactRoute = (id: string): string => `/api/artifacts/${encodeURIComponent(id)}`;

function throwInvalidId(text: string): never {
  throwClaxError("invalid_id", `${JSON.stringify(truncateCodePoints(text, 200))} is not an artifact's ID or URL.`);
}

function createLocalTarget(requester: Requester, reference: ArtifactReference): ArtifactTarget {
  requester.firstArtifactId ??= reference.id;
  return { ...reference, route: getArtifactRoute(reference.id) };
}

export async function resolveTarget(requester: Requester, urlOrId: string): Promise<ArtifactTarget | WebPage> {
  const text = urlOrId.trim();
  if (text.includes("://")) {
    if (!/^https?:/i.test(text) || !URL.canParse(text)) throwInvalidId(text);
    const { endpoint } = await requester.connect();
    if (!isOnServer(new URL(text), new URL(endpoint.browserUrl))) return resolveUrlOnServer(requester, text);
  }
  return createLocalTarget(requester, parseReference(text) ?? throwInvalidId(text));
}

async function resolveUrlOnServer(requester: Requester, pageUrl: string): Promise<ArtifactTarget | WebPage> {
  const pendingResponse = requester.send("GET", "/api/resolve", { query: { url: pageUrl } });
  const resolved: ResolveResponse = (await pendingResponse.then(parseJsonObject, () => undefined)) ?? {};
  const { kind, artifact_id: id = "", remote, origin, name, url, mirror, request } = resolved;
  const version = resolved.version ?? undefined;
  if (kind === "sign_in_required" && origin) throwClaxError("remote_sign_in_required", "", { origin, name, request });
  if (kind === "local" && isArtifactId(id)) return createLocalTarget(requester, { id, version });
  if (kind !== "remote" || !isArtifactId(id) || !remote || !origin || !url) return { pageUrl };
  const route = `/api/remotes/${encodeURIComponent(remote)}/artifacts/${id}`;
  return { id, version, route, remoteInstance: { remote, origin, name: name ?? origin, url, mirror } };
}

/** Resolves `urlOrId` to an artifact on the current server or on a connected instance. */
export async function resolveArtifact(requester: Requester, urlOrId: string): Promise<ArtifactTarget> {
  const target = await resolveTarget(requester, urlOrId);
  if (!("pageUrl" in target)) return target;
  const { page } = await requester.request("GET", "/api/live/pages", { query: { url: target.pageUrl } });
  return page ? createLocalTarget(requester, { id: page.artifact_id }) : throwInvalidId(urlOrId);
}

/** Resolves `urlOrId` to an artifact on the current server. Throws `not_on_remote` for one on another instance. */
export async function resolveLocalArtifact(requester: Requester, urlOrId: string): Promise<ArtifactTarget> {
  const target = await resolveArtifact(requester, urlOrId);
  if (!target.remoteInstance) return target;
  const { origin, name, url } = target.remoteInstance;
  return throwClaxError(
    "not_on_remote",
    `This tool supports only local artifacts, but ${url} is on the Clax instance ${origin}.`,
    {
      origin,
      name,
      url,
    },
  );
}

/** Returns the additional result fields for an artifact on another instance. */
export const getRemoteFields = ({ remoteInstance }: ArtifactTarget): object | undefined =>
  remoteInstance && { url: remoteInstance.url, remote: { origin: remoteInstance.origin, name: remoteInstance.name } };

export const describeSignInError = ({ code, origin = null, name = null, request = null }: ErrorBody): ErrorBody => ({
  code,
  message: `This Clax is not signed in to ${origin}.`,
  origin,
  name,
  request,
  next: "Ask the person to connect it, with clax_connect_instance, then repeat this call.",
});
