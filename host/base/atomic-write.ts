import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { realPath } from "./paths.ts";
import { sleepSync } from "./timeout.ts";

/** Windows fails a rename with these codes while another process, such as a virus scanner, has either file open. */
const transientCodes = ["EPERM", "EACCES", "EBUSY"];
const retryDelaysMs = [10, 20, 40, 80, 160, 320];

const createTemporaryPath = (target: string): string =>
  `${target}.${process.pid}.${Math.random().toString(36).slice(2)}.tmp`;

function renameWithRetry(source: string, target: string): void {
  for (let attempt = 0; ; attempt++) {
    try {
      renameSync(source, target);
      return;
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      const delayMs = retryDelaysMs[attempt];
      if (process.platform !== "win32" || !transientCodes.includes(code) || delayMs === undefined) throw error;
      sleepSync(delayMs);
    }
  }
}

/** Replaces `file` atomically: a reader never sees partial content, and the last of several writers wins. */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  const target = realPath(file);
  const temporaryFile = createTemporaryPath(target);
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporaryFile, content, {
      mode: mode ?? statSync(target, { throwIfNoEntry: false })?.mode,
      flag: "wx",
    });
    renameWithRetry(temporaryFile, target);
  } finally {
    rmSync(temporaryFile, { force: true });
  }
}

/** Creates `directory` with all of `files`, or not at all. The first of several writers wins. */
export function writeDirectoryAtomically(directory: string, files: [relativePath: string, text: string][]): void {
  const temporaryDirectory = createTemporaryPath(directory);
  try {
    for (const [relativePath, text] of files) {
      const file = join(temporaryDirectory, relativePath);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
    renameWithRetry(temporaryDirectory, directory);
  } catch (error) {
    if (!existsSync(directory)) throw error;
  } finally {
    rmSync(temporaryDirectory, { recursive: true, force: true });
  }
}
