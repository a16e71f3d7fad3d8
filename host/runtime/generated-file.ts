import { readFileSync } from "node:fs";
import { writeAtomically } from "../base/atomic-write.ts";
import { ignoreErrors, messageOf, ProblemError, toSentence } from "../base/problems.ts";

/** Runs `write`, and converts its error to a problem located at `path`. */
export function writeToCache(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new ProblemError({
      code: "unwritable-cache",
      file: path,
      cause: toSentence(`The cache cannot be written: ${messageOf(error)}`),
      fix: "Make the cache directory writable or delete it, then run /reload.",
    });
  }
}

/** Makes `file`, which Pi or the model reads from the cache, contain `text`. Writes only if it differs. */
export function updateGeneratedFile(file: string, text: string): void {
  if (ignoreErrors(() => readFileSync(file, "utf8")) !== text) writeToCache(file, () => writeAtomically(file, text));
}
