import { maxContentBytes } from "../../../capabilities/clax/protocol/limits.ts";
import type { FileInfo, Version } from "../../../capabilities/clax/protocol/wire.ts";
import type { EventBus } from "../events.ts";
import { throwHttpError } from "../http/errors.ts";
import type { BlobStore, StoredFile } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import type { ArtifactRecord } from "./artifacts.ts";
import { checkPathConflicts, computeTotalSize, type FileChanges } from "./files.ts";

export function checkBaseVersion({ current_version: current }: ArtifactRecord, baseVersion: number): void {
  if (baseVersion !== current)
    throwHttpError(409, "conflict", `The artifact is at version ${current}, not ${baseVersion}. Read it and merge.`, {
      current,
    });
}

export class VersionStore {
  readonly #table: Table<Version>;
  readonly #events: EventBus;
  readonly #blobs: BlobStore;

  constructor(database: Database, events: EventBus, blobs: BlobStore) {
    this.#events = events;
    this.#blobs = blobs;
    this.#table = new Table(database, "versions");
  }

  listByArtifact(artifactId: string): Version[] {
    return this.#table.findAll("artifact_id = ? ORDER BY n", artifactId);
  }

  get(artifactId: string, n: number): Version {
    return this.#find(artifactId, n) ?? throwHttpError(400, "unknown_version", `The artifact has no version ${n}.`);
  }

  findFile(artifactId: string, n: number, path: string): StoredFile | undefined {
    const files = this.#find(artifactId, n)?.files ?? {};
    const info = Object.hasOwn(files, path) ? files[path] : undefined;
    return info && this.#blobs.get(artifactId, info);
  }

  save(version: Version): Version {
    this.#events.publish({ type: "version", artifact_id: version.artifact_id, n: version.n });
    return this.#table.save(version);
  }

  #find(artifactId: string, n: number): Version | undefined {
    return this.#table.find("artifact_id = ? AND n = ?", artifactId, n);
  }

  /** Stores the blobs of `changes`, and returns the current version's files with `changes` applied, sorted by path. */
  storeFiles({ id, current_version }: ArtifactRecord, changes: FileChanges): Version["files"] {
    const files = new Map<string, FileInfo | null>([
      ...Object.entries(this.#find(id, current_version)?.files ?? {}),
      ...changes,
    ]);
    if (computeTotalSize(files.values()) > maxContentBytes.version)
      throwHttpError(
        413,
        "body_too_large",
        "A version's files exceed the total limit of 64 MiB. Upload large media as assets.",
      );
    for (const [path, file] of changes) if (file) files.set(path, this.#blobs.put(id, file));
    const retainedFiles = [...files].filter((entry): entry is [string, FileInfo] => entry[1] !== null);
    checkPathConflicts(retainedFiles.map(([path]) => path));
    return Object.fromEntries(retainedFiles.sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}
