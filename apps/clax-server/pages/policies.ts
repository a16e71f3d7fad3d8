// The Content-Security-Policy of each kind of response.

import type { PagePolicy } from "../../../capabilities/clax/protocol/page-policy.ts";
import { getViewerOrigin } from "../http/hosts.ts";

/** The viewer runs only its own script, frames only artifacts, and cannot be framed. */
export function buildViewerPolicy(port: number): string {
  return [
    "default-src 'self'",
    "img-src 'self' blob:",
    // Firefox checks a page's generated downloads against this directive. Such URLs inherit the page's own policy.
    `frame-src http://*.localhost:${port} blob: data:`,
    "frame-ancestors 'none'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** A page may run any script, but may load from and connect to only its own origin and those that the user allowed. */
export function buildSitePolicy(port: number, { content_security_policy, allowed_origins = [] }: PagePolicy): string {
  const frameAncestors = `frame-ancestors 'self' ${getViewerOrigin(port)}`;
  if (content_security_policy === "unrestricted") return frameAncestors;
  const origins = ["'self'", ...allowed_origins].join(" ");
  const sources = `${origins} data: blob:`;
  return [
    frameAncestors,
    `default-src ${sources}`,
    `script-src ${sources} 'unsafe-inline' 'unsafe-eval'`,
    `style-src ${sources} 'unsafe-inline'`,
    "object-src 'none'",
    "base-uri 'none'",
    `form-action ${origins}`,
  ].join("; ");
}

/** Prevents an uploaded file, such as an SVG, from running scripts. */
export const assetPolicy = "sandbox";

/** The policy of the pages that `sendNotice` generates. */
export function buildNoticePolicy(port: number, scriptNonce: string): string {
  return [
    "default-src 'none'",
    "style-src 'unsafe-inline'",
    `script-src 'nonce-${scriptNonce}'`,
    `frame-ancestors 'self' ${getViewerOrigin(port)}`,
  ].join("; ");
}
