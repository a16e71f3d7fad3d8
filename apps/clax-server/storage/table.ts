import type { Database, SqlParameter } from "./database.ts";

/**
 * A table of JSON records. The schema generates the columns for keys and queries from each record.
 * A `where` argument is interpolated into the SQL, so it must never contain request data.
 */
export class Table<T> {
  readonly #database: Database;
  readonly #name: string;

  constructor(database: Database, name: string) {
    this.#database = database;
    this.#name = name;
  }

  findAll(where = "TRUE ORDER BY seq", ...parameters: SqlParameter[]): T[] {
    return this.#database
      .queryRows<{ record: string }>(`SELECT record FROM ${this.#name} WHERE ${where}`, ...parameters)
      .map(({ record }) => JSON.parse(record));
  }

  find(where: string, ...parameters: SqlParameter[]): T | undefined {
    return this.findAll(`${where} LIMIT 1`, ...parameters)[0];
  }

  count(where = "TRUE", ...parameters: SqlParameter[]): number {
    const sql = `SELECT count(*) AS n FROM ${this.#name} WHERE ${where}`;
    return this.#database.queryRows<{ n: number }>(sql, ...parameters)[0]?.n ?? 0;
  }

  /** Inserts `record`, or replaces the record with the same key and preserves its `seq`. */
  save(record: T): T {
    const sql = `INSERT INTO ${this.#name} (record) VALUES (?) ON CONFLICT DO UPDATE SET record = excluded.record`;
    this.#database.run(sql, JSON.stringify(record));
    return record;
  }

  remove(where: string, ...parameters: SqlParameter[]): number {
    return this.#database.run(`DELETE FROM ${this.#name} WHERE ${where}`, ...parameters);
  }
}
