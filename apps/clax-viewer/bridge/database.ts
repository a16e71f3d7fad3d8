import { checkPath } from "../../../capabilities/clax/protocol/document-paths.ts";
import type { Doc } from "../../../capabilities/clax/protocol/wire.ts";
import type { DocumentQuery, PageRequest } from "../shared/page-messages.ts";
import type { PageError } from "../shared/viewer-messages.ts";
import { HostError, requestFromViewer } from "./messaging.ts";
import { createDocumentSnapshot, createQuerySnapshot, type DocumentSnapshot, type QuerySnapshot } from "./snapshots.ts";
import { createSubscriptions, type Subscribe } from "./subscriptions.ts";

interface DatabaseContext {
  sendRequest: typeof requestFromViewer;
  subscribe: Subscribe;
}

interface Readable<Snapshot> {
  get: () => Promise<Snapshot>;
  onSnapshot: (next: (snapshot: Snapshot) => void, error?: (failure: PageError) => void) => () => void;
}

interface Lease {
  acquired: boolean;
  version?: number;
  expiresAt?: string;
  holder?: string;
}

interface DocumentReference extends Readable<DocumentSnapshot> {
  id: string;
  path: string;
  set: (data: unknown) => Promise<void>;
  update: (data: unknown) => Promise<void>;
  delete: () => Promise<void>;
  acquire: (lease: Extract<PageRequest, { operation: "acquire" }>["lease"]) => Promise<Lease>;
  collection: (path: string) => CollectionReference;
}

interface Query extends Readable<QuerySnapshot> {
  where: (field: string, operator: string, value: unknown) => Query;
  orderBy: (field: string, direction?: string) => Query;
  limit: (count: number) => Query;
}

interface CollectionReference extends Query {
  path: string;
  doc: (id?: string) => DocumentReference;
  add: (data: unknown) => Promise<DocumentReference>;
}

interface DatabaseRoot {
  doc: (path: string) => DocumentReference;
  collection: (path: string) => CollectionReference;
}

/** Creates the members of `clax.db`. */
export function createDatabase(): DatabaseRoot & { artifact: () => DatabaseRoot } {
  const subscribe = createSubscriptions();
  const rejectNotGranted = (): Promise<never> =>
    Promise.reject(
      new HostError({
        code: "not_granted",
        message: "db.artifact() is not supported: the embedded Clax server restricts a page to its own documents.",
      }),
    );
  return {
    ...createRoot({ sendRequest: requestFromViewer, subscribe }),
    artifact: () => createRoot({ sendRequest: rejectNotGranted, subscribe }),
  };
}

function createRoot(context: DatabaseContext): DatabaseRoot {
  return {
    doc: (path) => createDocumentReference(context, path),
    collection: (path) => createCollectionReference(context, path),
  };
}

function createReadable<Snapshot>(
  context: DatabaseContext,
  readDocuments: () => Promise<Doc[]>,
  snapshot: (docs: Doc[], previousDocs?: Doc[]) => Snapshot,
): Readable<Snapshot> {
  return {
    get: async () => snapshot(await readDocuments()),
    onSnapshot: (next, error) =>
      context.subscribe(readDocuments, (docs, previousDocs) => next(snapshot(docs, previousDocs)), error),
  };
}

function createDocumentReference(context: DatabaseContext, path: string): DocumentReference {
  const id = checkPath(path, "document").slice(path.lastIndexOf("/") + 1);
  const readDocuments = async (): Promise<Doc[]> => {
    const doc = await context.sendRequest<Doc | null>({ operation: "get", path });
    return doc ? [doc] : [];
  };
  return {
    id,
    path,
    ...createReadable(context, readDocuments, ([doc]) => createDocumentSnapshot(id, doc)),
    set: (data) => context.sendRequest({ operation: "set", path, data }),
    update: (data) => context.sendRequest({ operation: "update", path, data }),
    delete: () => context.sendRequest({ operation: "delete", path }),
    async acquire(lease) {
      const leaseResult = await context.sendRequest<Lease & { expires_at?: string }>({
        operation: "acquire",
        path,
        lease,
      });
      const { acquired, version, holder, expires_at: expiresAt } = leaseResult;
      return acquired ? { acquired, version, expiresAt, holder } : { acquired, expiresAt };
    },
    collection: (child) => createCollectionReference(context, `${path}/${child}`),
  };
}

function createCollectionReference(context: DatabaseContext, path: string): CollectionReference {
  const doc = (id: string = crypto.randomUUID()): DocumentReference =>
    createDocumentReference(context, `${path}/${id}`);
  return {
    ...createQuery(context, checkPath(path, "collection"), { where: [] }),
    path,
    doc,
    async add(data) {
      const added = doc();
      await added.set(data);
      return added;
    },
  };
}

function createQuery(context: DatabaseContext, path: string, query: DocumentQuery): Query {
  const refineQuery = (change: Partial<DocumentQuery>): Query => createQuery(context, path, { ...query, ...change });
  return {
    ...createReadable(context, () => context.sendRequest({ operation: "query", path, query }), createQuerySnapshot),
    where: (field, operator, value) => refineQuery({ where: [...query.where, [field, operator, value]] }),
    orderBy(field, direction = "asc") {
      if (query.orderBy)
        throw new TypeError(`Cannot order by "${field}": the query is already ordered by "${query.orderBy.field}".`);
      return refineQuery({ orderBy: { field, direction } });
    },
    limit: (limit) => refineQuery({ limit }),
  };
}
