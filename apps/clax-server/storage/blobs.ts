import { hash } from "node:crypto";
import type { FileInfo } from "../../../capabilities/clax/protocol/wire.ts";
import type { Database } from "./database.ts";

export interface StoredFile extends FileInfo {
  bytes: Buffer;
}

export function createStoredFile(bytes: Buffer, content_type: string): StoredFile {
  return { bytes, content_type, size: bytes.length, sha256: hash("sha256", bytes) };
}

/**
 * Stores file content, deduplicated per artifact. Blobs commit with their version, and no published path reaches the
 * file system.
 */
export class BlobStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  put(artifactId: string, { bytes, ...info }: StoredFile): FileInfo {
    this.#database.run("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", artifactId, info.sha256, bytes);
    return info;
  }

  copy(sourceArtifactId: string, targetArtifactId: string, info: FileInfo): void {
    const sql = "INSERT OR IGNORE INTO blobs SELECT ?, sha256, bytes FROM blobs WHERE artifact_id = ? AND sha256 = ?";
    this.#database.run(sql, targetArtifactId, sourceArtifactId, info.sha256);
  }

  get(artifactId: string, { content_type, size, sha256 }: FileInfo): StoredFile {
    const sql = "SELECT bytes FROM blobs WHERE artifact_id = ? AND sha256 = ?";
    const [row] = this.#database.queryRows<{ bytes: Uint8Array }>(sql, artifactId, sha256);
    if (!row) throw new Error(`Blob ${sha256} of artifact ${artifactId} is missing from the database.`);
    return { bytes: Buffer.from(row.bytes.buffer, row.bytes.byteOffset, row.bytes.length), content_type, size, sha256 };
  }
}
