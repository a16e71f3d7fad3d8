import { HttpError } from "../http/errors.ts";
import { getSqliteErrorName } from "./sqlite-errors.ts";

/**
 * Converts a disk or database error, and returns undefined for others. Messages omit paths: a browser may read them.
 */
export function translateStorageError(error: Error): HttpError | undefined {
  const code = getSqliteErrorName(error) ?? ("code" in error ? String(error.code) : "");
  if (["SQLITE_FULL", "ENOSPC", "EDQUOT"].includes(code)) {
    return new HttpError(
      500,
      "internal",
      "storage error: StorageFull. The disk is full, so nothing was saved. Free some space and try again.",
    );
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new HttpError(
      500,
      "corrupt",
      "The database is damaged. Restore embedded/clax.db in the Clax home from a backup.",
    );
  }
  if (/^SQLITE_(IOERR|READONLY|CANTOPEN)/.test(code) || "path" in error) {
    return new HttpError(
      500,
      "internal",
      `storage error: ${code}. Nothing was saved. Check that the Clax home is writable and its disk has room.`,
    );
  }
  return undefined;
}
