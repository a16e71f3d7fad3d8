import { statSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import {
  type EmbeddedContents,
  type EmbeddedPaths,
  readStateFile,
} from "../../../capabilities/clax/protocol/embedded.ts";

const createDamageError = (path: string, cause: string): Error =>
  new Error(`${path} is damaged: ${cause}. Restore it from a backup, or delete it to start with an empty store.`);

const getFileSize = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;

/** SQLite opens an empty file as a new database and deletes its write-ahead log, which would hide the loss. */
export async function assertNotEmptied({ database, contents }: EmbeddedPaths): Promise<void> {
  const pageCount = getFileSize(database) === 0 && (await readStateFile<EmbeddedContents>(contents))?.pages;
  if (pageCount) throw createDamageError(database, `the file is empty, and it had ${pageCount} page(s)`);
}

/** Throws if the database at `path` exists and is damaged. Does not modify it. */
export function checkIntegrity(path: string): void {
  const size = getFileSize(path);
  if (size === undefined) return;
  // SQLite treats a file of one byte as empty, and reads a truncated last page as zeros.
  if (size === 0 || size % 512 !== 0) throw createDamageError(path, `the file is truncated to ${size} bytes`);
  try {
    using connection = new DatabaseSync(path, { readOnly: true, timeout: 2000 });
    const result = connection.prepare("PRAGMA quick_check(1)").get()?.quick_check;
    if (result !== "ok") throw new Error(String(result));
  } catch (error) {
    throw createDamageError(path, (error as Error).message);
  }
}
