import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Earlier versions have left directories with the other prefixes. */
const expiringNamePattern = /^cratis-(output|transcripts?|subagent|answer|gate-logs)-/;
const retentionDays = 7;
const dayMs = 24 * 60 * 60 * 1000;

let hasStartedCleanup = false;

/** Deletes each entry of `directory` that `isCandidate` accepts and that is older than `maxAgeDays`. Never rejects. */
export async function removeExpiredFiles(
  directory: string,
  maxAgeDays: number,
  isCandidate: (name: string) => boolean,
): Promise<void> {
  const removeIfExpired = async (path: string): Promise<void> => {
    if ((await lstat(path)).mtimeMs < Date.now() - maxAgeDays * dayMs) await rm(path, { recursive: true });
  };
  const names = await readdir(directory).catch(() => []);
  await Promise.allSettled(names.filter(isCandidate).map((name) => removeIfExpired(join(directory, name))));
}

/** Windows never empties the temporary directory, so the first call in a process starts to delete expired entries. */
function getExpiringPrefix(): string {
  if (!hasStartedCleanup) void removeExpiredFiles(tmpdir(), retentionDays, (name) => expiringNamePattern.test(name));
  hasStartedCleanup = true;
  return join(tmpdir(), "cratis-output-");
}

/** Returns a new path for output that the model may read for seven days, also after a resume. */
export const createOutputPath = (extension: string): string => `${getExpiringPrefix()}${randomUUID()}.${extension}`;

/** Creates a private directory, which expires like output if the process is killed before it has removed it. */
export const createOutputDirectory = (): string => mkdtempSync(getExpiringPrefix());
