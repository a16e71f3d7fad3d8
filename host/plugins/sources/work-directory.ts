import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { ignoreErrors } from "../../base/problems.ts";

/** A directory older than this is abandoned, even if another process now has its process id. */
const maxAgeMs = 60 * 60_000;

const removeDirectory = (directory: string): void =>
  ignoreErrors(() => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));

function isInUse(name: string): boolean {
  const [pid, createdAtMs] = name.split("-").map(Number);
  return Date.now() - Number(createdAtMs) < maxAgeMs && ignoreErrors(() => process.kill(Number(pid), 0)) === true;
}

/** Creates a directory in `parent` that is deleted on disposal. Deletes those that a killed process left there. */
export function createWorkDirectory(parent: string): { path: string } & Disposable {
  mkdirSync(parent, { recursive: true });
  for (const name of readdirSync(parent)) if (!isInUse(name)) removeDirectory(join(parent, name));
  const path = mkdtempSync(join(parent, `${process.pid}-${Date.now()}-`));
  return { path, [Symbol.dispose]: () => removeDirectory(path) };
}

/** Holds the mutex `directory` until disposal. Throws if it is held; two simultaneous callers may both throw. */
export function acquireMutex(directory: string, subject: string): Disposable {
  const claim = createWorkDirectory(directory);
  const other = readdirSync(directory).find((name) => name !== basename(claim.path) && isInUse(name));
  if (!other) return claim;
  claim[Symbol.dispose]();
  throw new Error(
    `Process ${other.split("-")[0]} is changing ${subject}. Run this command again when it has finished.`,
  );
}
