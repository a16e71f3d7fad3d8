// Caches each MCP server's last tool list, so that a search or a report does not have to start the server.
import { statSync } from "node:fs";
import { readCacheFile, writeCacheFile } from "../../base/cache-file.ts";
import { hashSha256 } from "../../base/hash.ts";
import { ignoreErrors } from "../../base/problems.ts";
import type { Redactor } from "../../base/redactor.ts";
import { expandPlaceholders } from "../../base/variables.ts";
import { type Locations, resolveUserPath } from "../../config/locations.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { ListedTool } from "./feature-tools.ts";

type Server = Capability<"mcp-server">;

export interface ToolListing {
  tools: ListedTool[];
  instructions: string;
}

interface CacheEntry {
  fingerprint: string;
  savedAt: number;
  listing: ToolListing;
}

/** A server can be upgraded without a change to its entry. */
const maxAgeMs = 7 * 24 * 60 * 60 * 1000;

/** Names the server's cache file and log file. */
export const getFileStem = ({ source, localId }: Server): string => `${localId}-${hashSha256(source).slice(0, 16)}`;

const getCacheFile = (server: Server, locations: Locations): string =>
  resolveUserPath(locations, "cache", "mcp", `${getFileStem(server)}.json`);

/** Hashes the entry and the modification times of the plugin files in `command` and `args`. */
function computeFingerprint(server: Server): string {
  const { command = "", args = [], cwd, env, url, headers } = server;
  const modificationTimes = [command, ...args]
    .filter((word) => word.startsWith("${pluginRoot}"))
    .map(
      (word) =>
        statSync(expandPlaceholders(word, { pluginRoot: server.directory }), { throwIfNoEntry: false })?.mtimeMs,
    );
  return hashSha256(JSON.stringify([command, args, cwd, env, url, headers, modificationTimes]));
}

export function readCachedListing(server: Server, locations: Locations): ToolListing | undefined {
  const entry = readCacheFile<CacheEntry>(getCacheFile(server, locations));
  if (!entry || Date.now() - entry.savedAt >= maxAgeMs) return undefined;
  return entry.fingerprint === ignoreErrors(() => computeFingerprint(server)) ? entry.listing : undefined;
}

/**
 * Does not store a listing that contains a variable's value, and ignores write errors. Without the cache file, the next
 * search starts the server.
 */
export function writeCachedListing(
  server: Server,
  locations: Locations,
  { tools, instructions }: ToolListing,
  redactor: Redactor,
): void {
  ignoreErrors(() => {
    const listing = { tools, instructions };
    const text = JSON.stringify({ fingerprint: computeFingerprint(server), savedAt: Date.now(), listing });
    if (redactor.redactText(text) === text) writeCacheFile(getCacheFile(server, locations), text);
  });
}
