import { DatabaseSync } from "node:sqlite";
import { getSqliteErrorName } from "../storage/sqlite-errors.ts";

/**
 * Acquires an exclusive lock on `path`, or returns undefined if another process holds it. Node has no file locks, so
 * this uses SQLite's lock on an empty database. The operating system releases it on exit, so it is never stale.
 * Keep the result reachable: garbage collection would release the lock.
 */
export function acquireLock(path: string): DatabaseSync | undefined {
  const lock = new DatabaseSync(path);
  try {
    // Two simultaneous attempts can block each other; with the busy timeout, one succeeds.
    lock.exec("PRAGMA busy_timeout = 100; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    if (getSqliteErrorName(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
