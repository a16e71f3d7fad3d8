import { decodeHtml } from "../../../capabilities/clax/protocol/html-encoding.ts";
import { extractTitle } from "../../../capabilities/clax/protocol/title.ts";
import type { StoredFile } from "../storage/blobs.ts";
import type { ArtifactDetails } from "./artifacts.ts";

type TitleFields = Pick<ArtifactDetails, "title" | "untitled">;

/** Returns `title` as the artifact's own, unless it is blank. An untitled artifact shows the `<title>` of `page`. */
export function resolveTitle(title: string | null | undefined, page?: StoredFile, current?: TitleFields): TitleFields {
  if (title?.trim()) return { title, untitled: false };
  if (current && !current.untitled) return { title: current.title, untitled: false };
  return { title: extractTitle(page ? decodeHtml(page.bytes) : "") ?? current?.title ?? "Untitled", untitled: true };
}
