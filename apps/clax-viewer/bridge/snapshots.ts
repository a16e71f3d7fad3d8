import type { Doc } from "../../../capabilities/clax/protocol/wire.ts";

const metadata = Object.freeze({ fromCache: false, hasPendingWrites: false });

export interface DocumentSnapshot {
  id: string;
  exists: boolean;
  data: () => Doc["data"] | undefined;
  metadata: typeof metadata;
}

interface DocumentChange {
  type: "added" | "modified" | "removed";
  doc: DocumentSnapshot;
  oldIndex: number;
  newIndex: number;
}

export interface QuerySnapshot {
  docs: DocumentSnapshot[];
  size: number;
  empty: boolean;
  docChanges: () => DocumentChange[];
  metadata: typeof metadata;
}

export function createDocumentSnapshot(id: string, doc: Doc | undefined): DocumentSnapshot {
  return Object.freeze({ id, exists: doc !== undefined, data: () => structuredClone(doc?.data), metadata });
}

export function createQuerySnapshot(docs: Doc[], before: Doc[] = []): QuerySnapshot {
  return Object.freeze({
    docs: docs.map((doc) => createDocumentSnapshot(doc.id, doc)),
    size: docs.length,
    empty: docs.length === 0,
    docChanges: () => diffDocuments(before, docs),
    metadata,
  });
}

function diffDocuments(before: Doc[], after: Doc[]): DocumentChange[] {
  const indexById = (docs: Doc[]): Map<string, number> => new Map(docs.map(({ id }, index) => [id, index]));
  const oldIndexes = indexById(before);
  const newIndexes = indexById(after);
  const createChange = (type: DocumentChange["type"], doc: Doc): DocumentChange => ({
    type,
    doc: createDocumentSnapshot(doc.id, doc),
    oldIndex: oldIndexes.get(doc.id) ?? -1,
    newIndex: newIndexes.get(doc.id) ?? -1,
  });

  const removed = before.filter(({ id }) => !newIndexes.has(id));
  const written = after.filter(({ id, version }) => before[oldIndexes.get(id) ?? -1]?.version !== version);
  return [
    ...removed.map((doc) => createChange("removed", doc)),
    ...written.map((doc) => createChange(oldIndexes.has(doc.id) ? "modified" : "added", doc)),
  ];
}
