import { DatabaseSync } from "node:sqlite";
import { Database } from "./database.ts";

interface VersionRow {
  user_version: number;
}

const versionQuery = "PRAGMA user_version";

const defineColumn = (name: string, type = "TEXT"): string => `${name} ${type} AS (record ->> '${name}') STORED`;
const defineForeignKey = (name: string, table: string): string =>
  `${defineColumn(name)} REFERENCES ${table} (id) ON DELETE CASCADE`;
const artifactForeignKey = defineForeignKey("artifact_id", "artifacts");

/** Returns the DDL for a `Table`. `seq` is the insertion order, and `key` is the unique key on which `save` upserts. */
function defineRecordTable(name: string, key: string, columns: string[], indexes: string[] = []): string {
  const table = `CREATE TABLE ${name} (seq INTEGER PRIMARY KEY, ${columns}, record TEXT NOT NULL, UNIQUE (${key}));`;
  return (
    table +
    indexes.map((indexedColumns, index) => `CREATE INDEX ${name}_${index} ON ${name} (${indexedColumns});`).join("")
  );
}

/** Format version n means that the first n migrations were applied. Append new ones; never edit a released one. */
export const migrations: readonly string[] = [
  [
    defineRecordTable("owner", "public_id", [defineColumn("public_id")]),
    defineRecordTable(
      "sessions",
      "id",
      [defineColumn("id"), defineColumn("ended_at"), defineColumn("harness_session_id")],
      ["ended_at", "harness_session_id"],
    ),
    defineRecordTable("artifacts", "id", [defineColumn("id")]),
    defineRecordTable("versions", "artifact_id, n", [artifactForeignKey, defineColumn("n", "INTEGER")]),
    defineRecordTable("assets", "artifact_id, id", [artifactForeignKey, defineColumn("id")]),
    defineRecordTable("tags", "id", [defineColumn("id")]),
    defineRecordTable(
      "watches",
      "artifact_id, session_id",
      [artifactForeignKey, defineColumn("session_id")],
      ["session_id"],
    ),
    defineRecordTable(
      "threads",
      "id",
      [defineColumn("id"), artifactForeignKey, defineColumn("status")],
      ["artifact_id", "status, artifact_id"],
    ),
    defineRecordTable(
      "questions",
      "id",
      [defineColumn("id"), defineColumn("session_id"), defineColumn("status"), defineColumn("taken", "INTEGER")],
      ["session_id, taken", "status"],
    ),
    defineRecordTable("documents", "artifact_id, collection, id", [
      artifactForeignKey,
      defineColumn("collection"),
      defineColumn("id"),
    ]),
    defineRecordTable("document_counters", "artifact_id", [artifactForeignKey]),
    defineRecordTable("document_leases", "artifact_id, path", [
      artifactForeignKey,
      defineColumn("path"),
      defineColumn("expires_at"),
    ]),
    defineRecordTable("queues", "id", [defineColumn("id")]),
    defineRecordTable("queue_watches", "queue_id, session_id", [
      defineForeignKey("queue_id", "queues"),
      defineColumn("session_id"),
    ]),
    defineRecordTable(
      "reports",
      "id",
      [defineColumn("id"), defineForeignKey("queue_id", "queues"), defineColumn("state")],
      ["queue_id"],
    ),
    defineRecordTable("report_diagnostics", "report_id", [defineForeignKey("report_id", "reports")]),
    defineRecordTable(
      "deliveries",
      "id",
      [
        defineColumn("id"),
        defineColumn("session_id"),
        defineColumn("artifact_id"),
        defineColumn("acknowledged_at"),
        defineForeignKey("thread_id", "threads"),
        defineForeignKey("report_id", "reports"),
      ],
      ["session_id, acknowledged_at", "thread_id", "report_id"],
    ),
    `CREATE TABLE blobs (artifact_id TEXT NOT NULL REFERENCES artifacts (id) ON DELETE CASCADE,
      sha256 TEXT NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (artifact_id, sha256));`,
  ].join("\n"),
];

/** Opens the database and migrates it to the latest format version. */
export function openDatabase(path: string): Database {
  assertSupportedVersion(readFormatVersion(path), migrations);
  const database = new Database(path);
  migrateDatabase(database);
  return database;
}

/** Applies the missing `steps`. Each step and its `user_version` update run in one transaction. */
export function migrateDatabase(database: Database, steps = migrations): void {
  const version = database.queryRows<VersionRow>(versionQuery)[0]?.user_version ?? 0;
  assertSupportedVersion(version, steps);
  for (const [index, sql] of steps.entries()) {
    if (index >= version) database.transaction(() => database.exec(`${sql}; PRAGMA user_version = ${index + 1}`));
  }
}

/** Uses a read-only connection, because a writable one modifies the files even if it only reads. */
function readFormatVersion(path: string): number {
  try {
    using connection = new DatabaseSync(path, { readOnly: true });
    return Number(connection.prepare(versionQuery).get()?.user_version);
  } catch {
    // The database is missing, corrupt or needs recovery. Opening it for writing handles or reports each case.
    return 0;
  }
}

function assertSupportedVersion(version: number, { length: latestVersion }: readonly string[]): void {
  if (version <= latestVersion) return;
  throw new Error(
    `The database has format version ${version}, and this package supports up to ${latestVersion}. Update @cratis/pi.`,
  );
}
