import * as v from "valibot";
import type { Anchor } from "../../../capabilities/clax/protocol/wire.ts";
import { indexPath } from "../artifacts/files.ts";
import { countSchema, createTextSchema, jsonTextSchema, parseInput } from "../schemas.ts";
import { hasControlCharacters } from "../text.ts";

const nameSchema = v.nullish(
  v.pipe(
    createTextSchema(1024),
    v.check((text) => !hasControlCharacters(text), "Expected no control characters"),
  ),
  null,
);
const pixelsSchema = v.pipe(v.number(), v.finite());
const fractionSchema = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const extentSchema = v.pipe(fractionSchema, v.gtValue(0));

const fieldsSchema = v.strictObject({
  kind: v.picklist(["element", "range", "area", "custom", "artifact"]),
  file: v.nullish(createTextSchema(512), ""),
  selector: nameSchema,
  custom_name: nameSchema,
  quote: v.nullish(createTextSchema(2000), null),
  prefix: v.nullish(createTextSchema(64), null),
  suffix: v.nullish(createTextSchema(64), null),
  html_hash: v.nullish(createTextSchema(80), null),
  rect: v.nullish(
    v.strictObject(v.entriesFromList(["x", "y", "w", "h", "scrollX", "scrollY", "viewportW"], pixelsSchema)),
    null,
  ),
  area: v.optional(
    v.strictObject({
      x: fractionSchema,
      y: fractionSchema,
      w: extentSchema,
      h: extentSchema,
      tag: v.optional(createTextSchema(64)),
      text: v.optional(createTextSchema(64)),
      children: v.optional(countSchema),
    }),
  ),
  label: v.optional(createTextSchema(4000)),
  name: v.optional(createTextSchema(120)),
});

const anchorTextSchema = v.pipe(
  jsonTextSchema,
  fieldsSchema,
  v.check(
    ({ kind, selector }) => ["custom", "artifact"].includes(kind) || Boolean(selector),
    "selector is required for the kinds element, range and area",
  ),
  v.check(
    ({ kind, custom_name }) => kind !== "custom" || Boolean(custom_name),
    "custom_name is required for the kind custom",
  ),
  v.check(
    ({ kind, area }) => (kind === "area") === Boolean(area),
    "area is required for the kind area, and invalid for other kinds",
  ),
  v.check(
    ({ kind, ...rest }) => kind !== "artifact" || !Object.values(rest).some(Boolean),
    "The kind artifact accepts no other field",
  ),
);

export function parseAnchor(json: unknown): Anchor {
  const anchor = parseInput(anchorTextSchema, json, "invalid_anchor", "anchor");
  return anchor.kind === "artifact" ? anchor : { ...anchor, file: anchor.file || indexPath };
}
