import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { sleepSync } from "./timeout.ts";

/** An operation takes milliseconds, so an older lock was left by a process that was killed. */
const staleLockMs = 10_000;
const retryDelayMs = 10;

function tryAcquireLock(lockDirectory: string): boolean {
  try {
    mkdirSync(lockDirectory);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const stats = statSync(lockDirectory, { throwIfNoEntry: false });
    if (stats && Math.abs(Date.now() - stats.mtimeMs) > staleLockMs)
      rmSync(lockDirectory, { recursive: true, force: true });
    return false;
  }
}

/** Runs the short, synchronous `operation` while no other process runs one for `file`. */
export function withFileLock<Result>(file: string, operation: () => Result): Result {
  const lockDirectory = `${file}.lock`;
  mkdirSync(dirname(file), { recursive: true });
  while (!tryAcquireLock(lockDirectory)) sleepSync(retryDelayMs);
  try {
    return operation();
  } finally {
    rmSync(lockDirectory, { recursive: true, force: true });
  }
}
