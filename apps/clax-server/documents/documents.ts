import type { Doc, JsonObject } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { HttpError, throwHttpError } from "../http/errors.ts";
import { clampNumber } from "../limits.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { hasDuplicates } from "../text.ts";
import { getTimestamp } from "../time.ts";
import { checkDeleteMarkers, checkSize, mergePatch } from "./edits.ts";
import { splitPath, throwInvalidArgument, validatePath } from "./paths.ts";
import { type Page, type Query, runQuery } from "./query.ts";
import { getPermissions, type Principal, type Rule } from "./rules.ts";
import { applyWrite, checkVersionPrecondition, throwDocumentNotFound, type Write } from "./write.ts";

const maxDocuments = 5000;
const maxLeases = 100;
const scanBatchSize = 100;

/** One caller's access to one artifact's documents. */
export interface DocumentAccess {
  artifact_id: string;
  rules: Rule[];
  reader: Principal;
}

export interface WriteResult {
  doc: Doc | undefined;
  existed: boolean;
}

export interface LeaseResult {
  acquired: boolean;
  version: number | null;
  expires_at: string;
  holder: string | null;
}

export class DocumentStore {
  readonly #table: Table<Doc & { artifact_id: string }>;
  readonly #counters: Table<{ artifact_id: string; version: number; documents: number }>;
  readonly #leases: Table<{ artifact_id: string; path: string; holder: string; expires_at: string }>;
  readonly #database: Database;
  readonly #events: EventBus;

  constructor(database: Database, events: EventBus) {
    this.#database = database;
    this.#events = events;
    this.#table = new Table(database, "documents");
    this.#counters = new Table(database, "document_counters");
    this.#leases = new Table(database, "document_leases");
  }

  /** Throws the same 404 for a missing document and for one that the caller may not read. */
  get(access: DocumentAccess, path: string): Doc {
    const doc = this.#find(access, path);
    return doc && getPermissions(access.rules, access.reader, path).read ? doc : throwDocumentNotFound(path);
  }

  query(access: DocumentAccess, query: Query): Page {
    const docs = this.#scanCollection(access, validatePath(query.collection, "collection"), query.cursor ?? "");
    return runQuery(docs, (id) => this.#find(access, `${query.collection}/${id}`) ?? throwDocumentNotFound(id), query);
  }

  listPaths(artifactId: string): string[] {
    const sql = "SELECT collection || '/' || id AS path FROM documents WHERE artifact_id = ? ORDER BY collection, id";
    return this.#database.queryRows<{ path: string }>(sql, artifactId).map(({ path }) => path);
  }

  write(access: DocumentAccess, write: Write): WriteResult {
    const current = this.#findForWrite(access, write.path);
    checkVersionPrecondition(current, write);
    const doc = this.#saveOrDelete(access, write.path, current, applyWrite(current, write));
    return { doc, existed: current !== undefined };
  }

  /** Applies `writes` in order in one transaction. An error's details have the index and path of the failed write. */
  writeBatch(access: DocumentAccess, writes: Write[]): WriteResult[] {
    if (hasDuplicates(writes.map(({ path }) => path))) throwInvalidArgument("A batch may write each path only once.");
    return this.#database.transaction(() =>
      writes.map((write, op) => {
        try {
          return this.write(access, write);
        } catch (error) {
          throw error instanceof HttpError
            ? new HttpError(error.status, error.code, error.message, { ...error.details, op, path: write.path })
            : error;
        }
      }),
    );
  }

  /** Acquires an advisory lease, which blocks no write. A repeated call by the same `holder` renews it. */
  acquireLease(access: DocumentAccess, path: string, holder: string, ttlMs: number, data?: JsonObject): LeaseResult {
    const { artifact_id } = access;
    const current = this.#findForWrite(access, path);
    checkDeleteMarkers(data, true);
    return this.#database.transaction(() => {
      this.#leases.remove("artifact_id = ? AND expires_at <= ?", artifact_id, getTimestamp());
      const existingLease = this.#leases.find("artifact_id = ? AND path = ?", artifact_id, path);
      if (existingLease && existingLease.holder !== holder)
        return { acquired: false, version: null, expires_at: existingLease.expires_at, holder: null };
      if (!existingLease && this.#leases.count("artifact_id = ?", artifact_id) >= maxLeases)
        throwHttpError(400, "resource_exhausted", `The limit of ${maxLeases} active leases per artifact is reached.`);
      const { expires_at } = this.#leases.save({
        artifact_id,
        path,
        holder,
        expires_at: getTimestamp(clampNumber(ttlMs || 30_000, 1000, 600_000) / 1000),
      });
      const doc = data ? this.#saveOrDelete(access, path, current, mergePatch(current?.data, data)) : current;
      return { acquired: true, version: doc?.version ?? null, expires_at, holder };
    });
  }

  #find({ artifact_id }: DocumentAccess, path: string): Doc | undefined {
    const { collection, id } = splitPath(path);
    const record = this.#table.find("artifact_id = ? AND collection = ? AND id = ?", artifact_id, collection, id);
    return record && omitArtifactId(record);
  }

  #findForWrite(access: DocumentAccess, path: string): Doc | undefined {
    const current = this.#find(access, path);
    return getPermissions(access.rules, access.reader, path).write ? current : throwDocumentNotFound(path);
  }

  /** Reads `scanBatchSize` rows at a time to bound memory use. */
  *#scanCollection(access: DocumentAccess, collection: string, cursor: string): Generator<Doc> {
    for (let lastId: string | undefined = cursor; lastId !== undefined;) {
      const docs: Doc[] = this.#table.findAll(
        "artifact_id = ? AND collection = ? AND id > ? ORDER BY id LIMIT ?",
        access.artifact_id,
        collection,
        lastId,
        scanBatchSize,
      );
      yield* docs.filter(({ path }) => getPermissions(access.rules, access.reader, path).read);
      lastId = docs[scanBatchSize - 1]?.id;
    }
  }

  /** Saves `data`, or deletes the document if `data` is undefined. Both increment the artifact's version counter. */
  #saveOrDelete(
    { artifact_id }: DocumentAccess,
    path: string,
    current: Doc | undefined,
    data: JsonObject | undefined,
  ): Doc | undefined {
    if (!current && !data) return undefined;
    const counter = this.#counters.find("artifact_id = ?", artifact_id) ?? { version: 0, documents: 0 };
    const version = counter.version + 1;
    const documents = counter.documents + Number(!current) - Number(!data);
    const { collection, id } = splitPath(path);
    const doc = data && { path, collection, id, data: checkSize(data), version, updated_at: getTimestamp() };
    if (documents > maxDocuments)
      throwHttpError(
        403,
        "quota_exceeded",
        `The limit of ${maxDocuments} documents per artifact is reached. Delete some first.`,
      );
    this.#database.transaction(() => {
      this.#counters.save({ artifact_id, version, documents });
      if (doc) this.#table.save({ artifact_id, ...doc });
      else this.#table.remove("artifact_id = ? AND collection = ? AND id = ?", artifact_id, collection, id);
    });
    this.#events.publish({ type: "doc", artifact_id, path, version: doc ? version : null });
    return doc;
  }
}

const omitArtifactId = ({ artifact_id: _, ...doc }: Doc & { artifact_id: string }): Doc => doc;
