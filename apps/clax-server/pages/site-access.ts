// A request proves access with the artifact's key. The key is in the frame's path, so relative URLs carry it, and the
// Referer of root-relative ones. The cookie only covers a page that suppresses its Referer or rewrites its own URL.
import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import type { AccessControl } from "../access.ts";
import { insertSiteKey, parseSitePath, type SitePath } from "./site-paths.ts";

const siteCookieName = "clax_site";

export function parseReferrerPath(context: Context): SitePath {
  const referrer = URL.parse(context.req.header("referer") ?? "");
  return parseSitePath(referrer && referrer.host === context.req.header("host") ? referrer.pathname : "/");
}

export function hasSiteAccess(context: Context, access: AccessControl, artifactId: string, path: SitePath): boolean {
  return [path.key, parseReferrerPath(context).key, getCookie(context, siteCookieName)].some((key) =>
    access.isSiteKey(artifactId, key),
  );
}

/** Exchanges the viewer's single-use code for the key. Returns undefined if the code is invalid. */
export function exchangeSiteCode(context: Context, access: AccessControl, artifactId: string): Response | undefined {
  const { code = "", next = "" } = context.req.query();
  const key = access.redeemSiteCode(artifactId, code);
  if (!key) return undefined;
  // The viewer frames this origin cross-site, and browsers send only cookies with these attributes to such a frame.
  setCookie(context, siteCookieName, key, { httpOnly: true, secure: true, sameSite: "None", partitioned: true });
  return context.redirect(/^\/_clax\/(v|draft)\/[!-~]*$/.test(next) ? insertSiteKey(next, key) : "/");
}
