import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import type { Context } from "hono";
import { html } from "hono/html";
import { legacyContract } from "../../../capabilities/clax/protocol/contract.ts";
import { isHtmlType } from "../../../capabilities/clax/protocol/html-encoding.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import { isTextType } from "../artifacts/files.ts";
import { manifestPath, readManifest } from "../artifacts/manifest.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { getViewerOrigin } from "../http/hosts.ts";
import type { Services } from "../services.ts";
import type { StoredFile } from "../storage/blobs.ts";
import { bridgePath, injectBridge } from "./bridge.ts";
import { sendBuiltFile } from "./built-files.ts";
import { acceptsHtml, sendNotice } from "./notice.ts";
import { assetPolicy, buildSitePolicy } from "./policies.ts";
import { exchangeSiteCode, hasSiteAccess, parseReferrerPath } from "./site-access.ts";
import { parseSitePath, type SitePath } from "./site-paths.ts";

export type SiteDependencies = Pick<Services, "artifacts" | "versions" | "assets" | "drafts" | "access" | "getPort">;

/** The origin in an asset's absolute URL, which is wrong in a fork and after a port change. */
const assetOriginPattern = /http:\/\/\w{12}\.localhost:\d+(?=\/_clax\/blob\/)/g;

/** Serves an artifact's origin. Files are looked up by exact name in the database, so path traversal is impossible. */
export function serveSite(
  context: Context,
  services: SiteDependencies,
  artifactId: string,
): Response | Promise<Response> {
  const { pathname, search } = new URL(context.req.url);
  const path = parseSitePath(pathname);
  context.header("referrer-policy", "same-origin");
  if (pathname === "/_clax/enter")
    return exchangeSiteCode(context, services.access, artifactId) ?? sendUnauthorized(context, services, artifactId);
  if (!hasSiteAccess(context, services.access, artifactId, path))
    return sendUnauthorized(context, services, artifactId);
  // A service worker would persist across versions, and could respond without these headers.
  if (context.req.header("service-worker")) throwHttpError(403, "forbidden", "Pages cannot install service workers.");
  if (pathname === bridgePath) return sendBuiltFile(context, "bridge.js");
  // A root-relative URL refers to the version or draft that contains it.
  const referrerBase = parseReferrerPath(context).base;
  if (!path.base && referrerBase) return context.redirect(referrerBase + pathname + search, 307);
  return sendContent(context, services, artifactId, path);
}

function sendContent(context: Context, services: SiteDependencies, artifactId: string, path: SitePath): Response {
  const { artifacts, assets, drafts, versions } = services;
  if (path.asset)
    return sendFile(
      context,
      assets.findFile(artifactId, path.asset) ?? throwNotFound(`asset ${path.asset}`),
      assetPolicy,
    );

  const artifact = artifacts.find(artifactId) ?? throwNotFound(`artifact ${artifactId}`);
  const policy = buildSitePolicy(services.getPort(), artifact);
  const throwMissingFile = (source: string): never => throwNotFound(`file ${quoteText(path.file)} in ${source}`);
  if (path.agent && path.token) {
    context.header("cache-control", "no-store");
    const { draft, files } = drafts.findByToken(artifactId, path.agent, path.token) ?? throwNotFound("such draft");
    const file = files.has(path.file)
      ? files.get(path.file)
      : versions.findFile(artifactId, draft.base_version, path.file);
    return sendFile(context, relativizeAssetUrls(file ?? throwMissingFile("the draft")), policy);
  }

  const n = path.version ? Number(path.version) : artifact.current_version;
  const file = relativizeAssetUrls(versions.findFile(artifactId, n, path.file) ?? throwMissingFile(`version ${n}`));
  if (!isHtmlType(file.content_type)) return sendFile(context, file, policy);
  // The page API and comments need the viewer, so a page that opens in its own tab is redirected there.
  if (context.req.header("sec-fetch-dest") === "document") {
    const { search } = new URL(context.req.url);
    const versionPath = n === artifact.current_version ? "" : `/v/${n}`;
    const filePath = path.suffix.replace(/\/$/, "/index.html");
    const query = search && `?${new URLSearchParams({ page_query: search.slice(1) })}`;
    return context.redirect(`${getViewerOrigin(services.getPort())}/a/${artifactId}${versionPath}${filePath}${query}`);
  }
  const manifest = versions.findFile(artifactId, n, manifestPath);
  return sendFile(context, injectBridge(file, (manifest && readManifest(manifest).contract) ?? legacyContract), policy);
}

function relativizeAssetUrls(file: StoredFile): StoredFile {
  if (!isTextType(file.content_type) || !file.bytes.includes("/_clax/blob/")) return file;
  return { ...file, bytes: Buffer.from(file.bytes.toString("latin1").replace(assetOriginPattern, ""), "latin1") };
}

function sendUnauthorized(
  context: Context,
  services: SiteDependencies,
  artifactId: string,
): Response | Promise<Response> {
  const link = `${getViewerOrigin(services.getPort())}/a/${artifactId}`;
  if (!acceptsHtml(context)) throwHttpError(401, "site_session_required", `This page is private. Open it at ${link}.`);
  return sendNotice(context, services.getPort(), {
    status: 401,
    title: "This page opens in the viewer",
    body: () => html`<p>It is private to you. Open <a href="${link}" target="_blank">${link}</a>.</p>`,
  });
}

function sendFile(context: Context, { bytes, content_type }: StoredFile, policy: string): Response {
  const isTextWithoutCharset = content_type.startsWith("text/") && !content_type.includes("charset");
  return context.body(new Uint8Array(bytes), 200, {
    "content-type": isTextWithoutCharset && isUtf8(bytes) ? `${content_type}; charset=utf-8` : content_type,
    "content-security-policy": policy,
    // After a 304, a browser would apply the policy that it cached.
    etag: `"${hash("sha256", policy + content_type + hash("sha256", bytes))}"`,
  });
}
