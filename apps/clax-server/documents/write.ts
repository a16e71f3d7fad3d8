import type { Doc, JsonObject } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError, throwNotFound } from "../http/errors.ts";
import { checkDeleteMarkers, mergePatch, type Replacement, replaceText } from "./edits.ts";
import { throwInvalidArgument } from "./paths.ts";

/** `lww` (last writer wins) allows overwriting a document without `if_version`. */
export type Write = { path: string; if_version?: number | null; lww?: boolean } & (
  | { op: "set" | "update"; data: JsonObject }
  | ({ op: "str_replace" } & Replacement)
  | { op: "delete" }
);

export function throwDocumentNotFound(path: string): never {
  throwNotFound(`document ${path} that this caller may access`, { path });
}

export function checkVersionPrecondition(doc: Doc | undefined, { path, if_version, lww }: Write): void {
  const current = doc?.version ?? null;
  if (if_version && if_version !== current)
    throwHttpError(409, "conflict", `${path} is not at version ${if_version}. Read it again.`, { path, current });
  if (doc && !if_version && !lww)
    throwHttpError(400, "if_version_required", `${path} exists, so if_version is required to write it.`, {
      path,
      current,
    });
}

/** Returns the document's data after `write`, or undefined for a delete. */
export function applyWrite(current: Doc | undefined, write: Write): JsonObject | undefined {
  if (write.op === "delete") return undefined;
  if (write.op === "str_replace") return replaceText(current?.data ?? throwDocumentNotFound(write.path), write);
  checkDeleteMarkers(write.data, write.op === "update");
  if (write.op === "set") return write.data;
  return mergePatch(
    current?.data ?? throwInvalidArgument(`${write.path} does not exist, so it cannot be updated. Set it first.`),
    write.data,
  );
}
