import { isObject } from "../schemas.ts";

const typeOrder = ["null", "boolean", "number", "string", "array", "object"];

export const getTypeRank = (value: unknown): number =>
  typeOrder.indexOf(value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** A total order on JSON values: by type, then by value. Strings compare by UTF-8 bytes, objects by canonical JSON. */
export function compareValues(a: unknown, b: unknown): number {
  if (getTypeRank(a) !== getTypeRank(b)) return getTypeRank(a) - getTypeRank(b);
  if (Array.isArray(a) && Array.isArray(b)) return compareArrays(a, b);
  if (isObject(a)) return compareValues(toCanonicalJson(a), toCanonicalJson(b));
  if (typeof a === "string" && typeof b === "string")
    return a === b ? 0 : Buffer.compare(Buffer.from(a), Buffer.from(b));
  return Number(a) - Number(b);
}

export const areValuesEqual = (a: unknown, b: unknown): boolean => compareValues(a, b) === 0;

function compareArrays(a: unknown[], b: unknown[]): number {
  for (let index = 0; index < Math.min(a.length, b.length); index++) {
    const order = compareValues(a[index], b[index]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** Serializes with sorted keys, so that key order does not affect comparison. */
function toCanonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, child) =>
    isObject(child) ? Object.fromEntries(Object.entries(child).sort(([a], [b]) => (a < b ? -1 : 1))) : child,
  );
}
