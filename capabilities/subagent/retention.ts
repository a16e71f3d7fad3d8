import { mkdirSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeExpiredFiles } from "@cratis/pi";

export const retentionDays = 30;

/** Restarts the retention period of a session's directory, which an append to one of its files does not. */
export function recordTranscriptUse(transcript: string): void {
  const [directory, now] = [dirname(transcript), new Date()];
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  utimesSync(directory, now, now);
}

/** Deletes the sessions' directories in `root` in which no run has started lately, except `retainedDirectories`. */
export const removeExpiredTranscripts = (root: string, retainedDirectories: string[]): Promise<void> =>
  removeExpiredFiles(root, retentionDays, (name) => !retainedDirectories.includes(join(root, name)));
