import { maxContentBytes } from "../../../capabilities/clax/protocol/limits.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { JsonObject } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import { isObject } from "../schemas.ts";
import { throwInvalidArgument } from "./paths.ts";

export interface Replacement {
  field: string;
  old_str: string;
  new_str: string;
  replace_all: boolean;
}

const isDeleteMarker = (value: unknown): boolean =>
  isObject(value) && value.__delete__ === true && Object.keys(value).length === 1;

export function checkSize(data: JsonObject): JsonObject {
  return Buffer.byteLength(JSON.stringify(data)) > maxContentBytes.document ? throwDocumentTooLarge() : data;
}

function throwDocumentTooLarge(): never {
  throwInvalidArgument(`A document may be at most ${maxContentBytes.document} bytes as JSON. Split it.`);
}

/** `{"__delete__": true}` is valid only as a property value, and only in an update. */
export function checkDeleteMarkers(value: unknown, isUpdate: boolean, isMarkerAllowed = false): void {
  if (isDeleteMarker(value) && !isMarkerAllowed)
    throwInvalidArgument('{"__delete__": true} may only be the value of a key in an update.');
  if (typeof value !== "object" || value === null) return;
  for (const child of Object.values(value)) checkDeleteMarkers(child, isUpdate, isUpdate && !Array.isArray(value));
}

/** Merges objects recursively; other values replace. The Map makes `__proto__` an ordinary key. */
export function mergePatch(base: unknown, patch: JsonObject): JsonObject {
  const merged = new Map(Object.entries(isObject(base) ? base : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (isDeleteMarker(value)) merged.delete(key);
    else merged.set(key, mergeValue(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

function mergeValue(base: unknown, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((element) => mergeValue(undefined, element));
  return isObject(value) ? mergePatch(base, value) : value;
}

export function replaceText(data: JsonObject, { field, old_str, new_str, replace_all }: Replacement): JsonObject {
  const text = data[field];
  if (typeof text !== "string")
    throwInvalidArgument(`field ${quoteText(field.slice(0, 100))} is not a top-level string of the document.`);
  const parts = text.split(old_str);
  if (parts.length === 1)
    throwHttpError(400, "old_str_not_found", "old_str is not in the field. Read the document again.");
  if (parts.length > 2 && !replace_all) {
    throwHttpError(
      400,
      "old_str_not_unique",
      `old_str is in the field ${parts.length - 1} times. Make it longer, or set replace_all.`,
    );
  }
  // Check before joining: many matches with a long `new_str` could exhaust memory.
  if ((parts.length - 1) * new_str.length > maxContentBytes.document) throwDocumentTooLarge();
  return { ...data, [field]: parts.join(new_str) };
}
