/** The primary result codes that the server handles: https://sqlite.org/rescode.html */
const resultCodeNames = new Map([
  [5, "SQLITE_BUSY"],
  [8, "SQLITE_READONLY"],
  [10, "SQLITE_IOERR"],
  [11, "SQLITE_CORRUPT"],
  [13, "SQLITE_FULL"],
  [14, "SQLITE_CANTOPEN"],
  [26, "SQLITE_NOTADB"],
]);

/** Returns the name of an SQLite error's primary result code, which is the low byte of its extended `errcode`. */
export function getSqliteErrorName(error: unknown): string | undefined {
  const { errcode = 0 } = error as { errcode?: number };
  return resultCodeNames.get(errcode & 0xff);
}
