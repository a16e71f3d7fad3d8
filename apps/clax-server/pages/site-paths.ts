import { tryDecodeURIComponent } from "hono/utils/url";

/** A path on an artifact's origin: `[/_clax/[key/<key>/](v/<n> | draft/<agent>/<token>)]/(<file> | _clax/blob/<asset>)`. */
export interface SitePath {
  key?: string;
  version?: string;
  agent?: string;
  token?: string;
  asset?: string;
  /** The part that selects a version or a draft, without a trailing slash. Empty for a root-relative URL. */
  base: string;
  /** The part after `base`, still percent-encoded. */
  suffix: string;
  file: string;
}

const sitePathPattern =
  /^(?<base>\/_clax\/(?:key\/(?<key>[\w-]+)\/)?(?:v\/(?<version>\d+)|draft\/(?<agent>\w+)\/(?<token>[\w-]+))(?=\/))?(?<suffix>\/_clax\/blob\/(?<asset>\w+)|.*)$/;

export function parseSitePath(pathname: string): SitePath {
  const { base = "", suffix = "", ...parts } = sitePathPattern.exec(pathname)?.groups ?? {};
  const file = tryDecodeURIComponent(suffix.slice(1)) + (suffix.endsWith("/") ? "index.html" : "");
  return { ...parts, base, suffix, file };
}

/** `path` must start with a version's or a draft's base. */
export const insertSiteKey = (path: string, key: string): string => path.replace("/_clax/", `/_clax/key/${key}/`);
