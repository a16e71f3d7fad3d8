import * as v from "valibot";
import { mebibyte } from "../../../capabilities/clax/protocol/limits.ts";
import type { Doc } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import { isWithinDepth } from "../limits.ts";
import { countTextSchema, jsonTextSchema, maxDepth } from "../schemas.ts";
import { areValuesEqual, compareValues, getTypeRank } from "./values.ts";

type Predicate = (actual: unknown, expected: unknown) => boolean;

const createOrderPredicate =
  (acceptsOrder: (order: number) => boolean): Predicate =>
  (a, b) =>
    getTypeRank(a) === getTypeRank(b) && acceptsOrder(compareValues(a, b));
const containsValue: Predicate = (list, value) =>
  Array.isArray(list) && list.some((element) => areValuesEqual(element, value));

const operators = {
  "==": areValuesEqual,
  "!=": (a, b) => !areValuesEqual(a, b),
  "<": createOrderPredicate((order) => order < 0),
  "<=": createOrderPredicate((order) => order <= 0),
  ">": createOrderPredicate((order) => order > 0),
  ">=": createOrderPredicate((order) => order >= 0),
  in: (a, list) => containsValue(list, a),
  "not-in": (a, list) => !containsValue(list, a),
  "array-contains": containsValue,
} satisfies Record<string, Predicate>;
type Operator = keyof typeof operators;

const operatorAliases = new Map(Object.entries({ eq: "==", ne: "!=", lt: "<", lte: "<=", gt: ">", gte: ">=" }));

const fieldSchema = v.pipe(v.string(), v.nonEmpty());
const filterSchema = v.pipe(
  v.strictTuple([
    fieldSchema,
    v.pipe(
      v.string(),
      v.transform((name) => operatorAliases.get(name) ?? name),
      v.picklist(Object.keys(operators) as Operator[]),
    ),
    v.custom<unknown>(
      (value) => value !== undefined && isWithinDepth(value, maxDepth),
      "Expected a JSON value within the nesting limit",
    ),
  ]),
  v.check(
    ([, operator, value]) => !["in", "not-in"].includes(operator) || (Array.isArray(value) && value.length <= 30),
    "This operator takes an array of at most 30 values",
  ),
);

export const querySchema = v.pipe(
  v.object({
    collection: v.string(),
    where: v.optional(v.pipe(jsonTextSchema, v.array(filterSchema), v.maxLength(10)), "[]"),
    order_by: v.optional(fieldSchema),
    direction: v.optional(v.picklist(["asc", "desc"]), "asc"),
    limit: v.optional(v.pipe(countTextSchema, v.minValue(1), v.maxValue(1000))),
    cursor: v.optional(v.string()),
  }),
  v.check(({ order_by, cursor }) => !(order_by && cursor), "A query with order_by takes no cursor"),
);
export type Query = v.InferOutput<typeof querySchema>;

export interface Page {
  docs: Doc[];
  next_cursor: string | null;
}

/** `docs` must be in ID order. Only sort keys are retained; `loadDocument` reloads the returned documents. */
export function runQuery(docs: Iterable<Doc>, loadDocument: (id: string) => Doc, query: Query): Page {
  const { where, order_by, direction } = query;
  const limit = query.limit ?? (order_by ? Number.POSITIVE_INFINITY : 100);
  const matches: { id: string; key: unknown }[] = [];
  for (const doc of docs) {
    const isMatch = where.every(
      ([field, operator, expected]) =>
        getField(doc, field) !== undefined && operators[operator](getField(doc, field), expected),
    );
    if (isMatch) matches.push({ id: doc.id, key: order_by && getField(doc, order_by) });
    if (!order_by && matches.length > limit) break;
  }
  if (order_by) matches.sort((a, b) => compareKeys(a.key, b.key, direction === "desc" ? -1 : 1));
  const page = matches.slice(0, limit).map(({ id }) => id);
  return {
    docs: loadWithinLimit(page, loadDocument),
    next_cursor: !order_by && matches.length > limit ? (page.at(-1) ?? null) : null,
  };
}

const getField = ({ data }: Doc, field: string): unknown => (Object.hasOwn(data, field) ? data[field] : undefined);

/** Documents without the field sort last in both directions. */
function compareKeys(a: unknown, b: unknown, sign: number): number {
  return a === undefined || b === undefined
    ? Number(a === undefined) - Number(b === undefined)
    : sign * compareValues(a, b);
}

function loadWithinLimit(ids: string[], loadDocument: (id: string) => Doc): Doc[] {
  let bytes = 0;
  return ids.map((id) => {
    const doc = loadDocument(id);
    bytes += Buffer.byteLength(JSON.stringify(doc.data));
    return bytes > 32 * mebibyte
      ? throwHttpError(
          400,
          "resource_exhausted",
          "The matching documents exceed 32 MiB. Narrow the query or lower its limit.",
        )
      : doc;
  });
}
