import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The content of a running server's `server.json`, with the fields of the Clax daemon's `daemon.json`. */
export interface EmbeddedServer {
  port: number;
  token: string;
  pid: number;
  version: string;
  bind: string;
  started_at: string;
}

export interface EmbeddedContents {
  pages: number;
}

export type EmbeddedPaths = Record<
  "directory" | "address" | "port" | "contents" | "database" | "lock" | "clips" | "log",
  string
>;

/** Returns the paths that the embedded server writes. The rest of the Clax home belongs to the Clax daemon. */
export function getEmbeddedPaths(home: string): EmbeddedPaths {
  const directory = join(home, "embedded");
  return {
    directory,
    address: join(directory, "server.json"),
    port: join(directory, "port.json"),
    contents: join(directory, "contents.json"),
    database: join(directory, "clax.db"),
    lock: join(directory, "server.lock"),
    clips: join(directory, "clips"),
    log: join(directory, "server.log"),
  };
}

/** Reads a JSON state file. The server rewrites each at start, so a corrupt one is treated as missing. */
export function readStateFile<T>(path: string): Promise<T | undefined> {
  return readFile(path, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
}

/** Returns the server bundle's path and version. Self-resolution works from both `dist/` and the source tree. */
export function getPackagedServer(): { entry: string; version: string } {
  const require = createRequire(import.meta.url);
  const manifestPath = require.resolve("@cratis/pi/package.json");
  return { entry: join(dirname(manifestPath), "dist", "clax-server.js"), version: require(manifestPath).version };
}

/** The IPC message from a starting server to its parent. `taken` means that another server holds the lock. */
export type StartReport = { state: "ready" } | { state: "taken" } | { state: "failed"; reason: string };
