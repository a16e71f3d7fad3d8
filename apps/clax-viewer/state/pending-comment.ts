import type { PickedAnchor } from "../shared/page-messages.ts";
import { decodePngDataUrl } from "../shared/png.ts";
import { readStored, writeStored } from "./storage.ts";

/** A comment that has not been submitted yet. Its text is in unsent-input.ts. */
export interface PendingComment {
  version: number;
  anchor: (PickedAnchor & { file: string }) | { kind: "artifact" };
  clip: Promise<Blob | null>;
}

type StoredComment = Omit<PendingComment, "clip"> & { clipUrl?: string };

const getStorageKey = (artifactId: string): string => `clax-pending:${artifactId}`;

export function loadPendingComment(artifactId: string): PendingComment | null {
  const stored = readStored<StoredComment>(sessionStorage, getStorageKey(artifactId));
  return stored && { ...stored, clip: Promise.resolve(decodePngDataUrl(stored.clipUrl ?? "")) };
}

/** Stores the anchor now, and the clip when it is rendered. Returns a function that cancels the second write. */
export function storePendingComment(artifactId: string, comment: PendingComment | null): () => void {
  const key = getStorageKey(artifactId);
  const stored = comment && { version: comment.version, anchor: comment.anchor };
  writeStored(sessionStorage, key, stored);
  const reader = new FileReader();
  reader.onload = () => writeStored(sessionStorage, key, { ...stored, clipUrl: reader.result });
  void comment?.clip.then((png) => png && reader.readAsDataURL(png));
  return () => {
    reader.onload = null;
  };
}
