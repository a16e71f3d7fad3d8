import { join } from "node:path";
import { hashSha256 } from "../../base/hash.ts";
import { realPath } from "../../base/paths.ts";
import { type Locations, resolveUserPath } from "../../config/locations.ts";
import type { Pin } from "./lock-file.ts";
import { getSourceIdentity, getSourceName, type RemoteSource } from "./specifier.ts";

export const getStoreDirectory = (locations: Locations): string => realPath(resolveUserPath(locations, "store"));

/** Returns the commit or integrity hash that identifies the content, or `undefined` if `pin` does not pin `source`. */
export const getRevision = (source: RemoteSource, pin: Pin | undefined): string | undefined =>
  source.type === "git" ? pin?.commit : pin?.version && pin.integrity;

/**
 * Returns `<store>/<hash>/<name>`, which is complete or absent. The last segment names a plugin without a manifest. The
 * hash includes the identity, so a lock file cannot reach another source's files by naming its revision.
 */
export function getStoredSourceDirectory(storeDirectory: string, source: RemoteSource, revision: string): string {
  const key = JSON.stringify([getSourceIdentity(source), revision, (source.type === "git" && source.path) || ""]);
  return join(storeDirectory, hashSha256(key).slice(0, 32), getSourceName(source));
}
