import type { KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { isRecord, messageOf, readJson } from "@cratis/pi";
import type { ClaxHome } from "../home.ts";
import { parsePrivateKey } from "./signature.ts";

/** The credentials that `clax connect` stored on this machine. */
export interface RemoteGrant {
  url: URL;
  token: string;
  key: KeyObject;
}

function readGrantFile<Content>(file: string, read: () => Content): Content {
  try {
    return read();
  } catch (error) {
    const advice = "Run clax connect again, or set CLAX_REMOTE=0 to use a Clax on this machine.";
    throw new Error(`${file} cannot be used: ${messageOf(error).replace(/\.$/, "")}. ${advice}`);
  }
}

function parseGrantUrl(text: unknown): URL {
  const url = typeof text === "string" ? URL.parse(text) : null;
  if (url?.href === `http://${url?.host}/` && isIP(url.hostname.replace(/^\[|\]$/g, ""))) return url;
  throw new Error('"url" is not http:// followed by an IP address and an optional port');
}

export function readGrant(home: ClaxHome): RemoteGrant {
  const access = readGrantFile(home.grant, () => {
    const { value } = readJson(home.grant);
    const { version, url, grant_id, access_token: token } = isRecord(value) ? value : {};
    if (version !== 1) throw new Error('"version" is not 1');
    if (!grant_id || typeof token !== "string" || !token)
      throw new Error('the file lacks "grant_id" or "access_token"');
    return { url: parseGrantUrl(url), token };
  });
  return { ...access, key: readGrantFile(home.key, () => parsePrivateKey(readFileSync(home.key))) };
}
