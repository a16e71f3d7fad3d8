import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { maxContentBytes } from "../../../capabilities/clax/protocol/limits.ts";
import { hasPngSignature } from "../../../capabilities/clax/protocol/png.ts";

/** Returns the reason that `bytes` is not a valid clip, or undefined. */
export function findClipError(bytes: Buffer): string | undefined {
  if (bytes.length > maxContentBytes.clip) return `The clip has ${bytes.length} bytes; the limit is 5 MiB.`;
  return hasPngSignature(bytes) ? undefined : "The clip is not a PNG image.";
}

/** Stores screenshots as files, because agents receive their paths. `parentId` and `id` are server-generated. */
export class ClipStore {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  getPath(parentId: string, id: string): string {
    return join(this.#directory, parentId, `${id}.png`);
  }

  /** Call this before committing the record that references the clip, so that no record references a missing file. */
  write(parentId: string, id: string, bytes: Buffer): void {
    mkdirSync(join(this.#directory, parentId), { recursive: true });
    writeFileSync(this.getPath(parentId, id), bytes, { flush: true });
  }

  read(parentId: string, id: string): { bytes: Buffer; content_type: string } {
    return { bytes: readFileSync(this.getPath(parentId, id)), content_type: "image/png" };
  }

  remove(parentId: string, id?: string): void {
    rmSync(id ? this.getPath(parentId, id) : join(this.#directory, parentId), { recursive: true, force: true });
  }
}
