import { DatabaseSync, type StatementSync } from "node:sqlite";

export type SqlParameter = string | number | Uint8Array | null;

export class Database {
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string) {
    this.#connection = new DatabaseSync(path);
    // synchronous = FULL syncs the write-ahead log at each commit, so an acknowledged write survives a power failure.
    this.exec(`PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
      PRAGMA journal_size_limit = 8388608; PRAGMA foreign_keys = ON; PRAGMA busy_timeout = 2000`);
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  queryRows<Row>(sql: string, ...parameters: SqlParameter[]): Row[] {
    return this.#prepareCached(sql).all(...parameters) as Row[];
  }

  /** Returns the number of changed rows. */
  run(sql: string, ...parameters: SqlParameter[]): number {
    // A statement retains its last parameters, so a statement that binds a BLOB is not cached.
    const hasBlob = parameters.some((parameter) => parameter instanceof Uint8Array);
    const statement = hasBlob ? this.#connection.prepare(sql) : this.#prepareCached(sql);
    return Number(statement.run(...parameters).changes);
  }

  /** Runs `operation` atomically. A nested call joins the outer transaction. */
  transaction<T>(operation: () => T): T {
    if (this.#connection.isTransaction) return operation();
    this.exec("BEGIN");
    try {
      const result = operation();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // On a full disk SQLite has already rolled back, and the error of a second ROLLBACK would hide the cause.
      if (this.#connection.isTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  #prepareCached(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#connection.prepare(sql));
  }
}
