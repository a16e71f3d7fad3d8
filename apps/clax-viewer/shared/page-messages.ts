/** Schemas of the messages from a page to the viewer. A page's scripts can forge any of them, so none is user input. */
import * as v from "valibot";
import { problemKinds, problemLimits } from "../../../capabilities/clax/protocol/page-policy.ts";
import { anchorLimits } from "./viewer-messages.ts";

const createTextSchema = (limit: number): v.GenericSchema<string> => v.pipe(v.string(), v.maxLength(limit));

const PickedAnchor = v.object({
  kind: v.picklist(["element", "range", "area"]),
  selector: createTextSchema(anchorLimits.selector),
  quote: v.nullable(createTextSchema(anchorLimits.quote)),
  prefix: v.optional(createTextSchema(anchorLimits.context)),
  suffix: v.optional(createTextSchema(anchorLimits.context)),
  html_hash: v.optional(createTextSchema(anchorLimits.fingerprint)),
  area: v.optional(v.object(v.entriesFromList(["x", "y", "w", "h"], v.number()))),
});

const Point = v.object({ x: v.number(), y: v.number() });

export const PageMessage = v.variant("type", [
  v.object({ type: v.literal("ready"), file: v.string() }),
  v.object({ type: v.literal("scrolled"), y: v.number() }),
  v.object({ type: v.literal("selection"), end: v.nullable(Point) }),
  v.object({ type: v.literal("picked"), anchor: PickedAnchor }),
  v.object({ type: v.literal("clip"), png: v.nullable(v.blob()) }),
  v.object({ type: v.literal("cancelled") }),
  v.object({ type: v.literal("pin-pressed"), threadId: v.string() }),
  v.object({ type: v.literal("detached"), threadIds: v.array(v.string()) }),
  v.object({
    type: v.literal("problem"),
    kind: v.picklist(problemKinds),
    text: createTextSchema(problemLimits.textLength),
  }),
  v.object({ type: v.literal("request"), json: v.string() }),
]);

const DocumentQuery = v.object({
  where: v.array(v.unknown()),
  orderBy: v.optional(v.object({ field: v.string(), direction: v.string() })),
  limit: v.optional(v.number()),
});

const Lease = v.object({ holder: v.string(), ttlMs: v.optional(v.number()), data: v.optional(v.unknown()) });

export const PageRequest = v.variant("operation", [
  v.object({ operation: v.literal("identify") }),
  v.object({ operation: v.picklist(["get", "delete"]), path: v.string() }),
  v.object({ operation: v.picklist(["set", "update"]), path: v.string(), data: v.unknown() }),
  v.object({ operation: v.literal("query"), path: v.string(), query: DocumentQuery }),
  v.object({ operation: v.literal("acquire"), path: v.string(), lease: Lease }),
]);

export type PickedAnchor = v.InferOutput<typeof PickedAnchor>;
export type Point = v.InferOutput<typeof Point>;
export type PageMessage = v.InferOutput<typeof PageMessage>;
export type DocumentQuery = v.InferOutput<typeof DocumentQuery>;
export type PageRequest = v.InferOutput<typeof PageRequest>;
