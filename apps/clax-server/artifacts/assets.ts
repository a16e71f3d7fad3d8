import { extname } from "node:path";
import { ulid } from "ulid";
import { maxContentBytes, mebibyte } from "../../../capabilities/clax/protocol/limits.ts";
import type { Asset, FileInfo } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import type { Upload } from "../http/input.ts";
import { type BlobStore, createStoredFile, type StoredFile } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Table } from "../storage/table.ts";
import { getTimestamp } from "../time.ts";
import { computeTotalSize, inferMediaType, normalizeMediaType } from "./files.ts";

const acceptedMediaTypes =
  /^((image|video|font)\/[\w.+-]+|application\/(pdf|json)|text\/(css|javascript|csv|markdown|plain))$/;

export class AssetStore {
  readonly #table: Table<Asset>;
  readonly #database: Database;
  readonly #blobs: BlobStore;

  constructor(database: Database, blobs: BlobStore) {
    this.#database = database;
    this.#blobs = blobs;
    this.#table = new Table(database, "assets");
  }

  findFile(artifactId: string, id: string): StoredFile | undefined {
    const asset = this.#table.find("artifact_id = ? AND id = ?", artifactId, id);
    return asset && this.#blobs.get(artifactId, asset);
  }

  add(artifact_id: string, { name, type, bytes }: Upload): Asset {
    // A multipart part without a specific Content-Type has one of these.
    const hasDefaultType = ["", "text/plain", "application/octet-stream"].includes(normalizeMediaType(type));
    const contentType = hasDefaultType && extname(name) ? inferMediaType(name) : normalizeMediaType(type);
    if (!acceptedMediaTypes.test(contentType)) {
      throwHttpError(
        400,
        "unsupported_type",
        `Unsupported asset type ${contentType}. Use an image, video, font, PDF, JSON, CSS, JavaScript, CSV, Markdown or text file.`,
      );
    }
    if (bytes.length > maxContentBytes.asset)
      throwHttpError(400, "asset_too_large", `The asset has ${bytes.length} bytes; the limit is 20 MiB.`);
    const metadata = { id: ulid(), artifact_id, ext: extname(name).slice(1).toLowerCase(), created_at: getTimestamp() };
    return this.#database.transaction(() =>
      this.#table.save({ ...metadata, ...this.#blobs.put(artifact_id, createStoredFile(bytes, contentType)) }),
    );
  }

  /** Copies the assets whose IDs occur in `files` to the target artifact, preserving the IDs. */
  copyReferenced(sourceArtifactId: string, targetArtifactId: string, files: FileInfo[]): void {
    const sourceAssets = this.#table.findAll("artifact_id = ?", sourceArtifactId);
    if (sourceAssets.length === 0) return;
    const referencedIds = new Set(
      files.flatMap(
        (file) =>
          this.#blobs
            .get(sourceArtifactId, file)
            .bytes.toString("latin1")
            .match(/[0-9A-Z]{26}/g) ?? [],
      ),
    );
    const assets = sourceAssets.filter(({ id }) => referencedIds.has(id));
    if (assets.length > 256 || computeTotalSize(assets) > 256 * mebibyte)
      throwHttpError(
        400,
        "too_many_assets",
        `The version references ${assets.length} assets of ${computeTotalSize(assets)} bytes; a fork copies at most 256 assets and 256 MiB.`,
      );
    for (const asset of assets) {
      this.#blobs.copy(sourceArtifactId, targetArtifactId, asset);
      this.#table.save({ ...asset, artifact_id: targetArtifactId });
    }
  }
}
