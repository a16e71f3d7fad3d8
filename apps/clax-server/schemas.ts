import * as v from "valibot";
import type { JsonObject } from "../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "./http/errors.ts";
import { isWithinDepth, isWithinLength } from "./limits.ts";
import { toSingleLine } from "./text.ts";

export const maxDepth = 32;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Accepts any object unchanged. Valibot's `record` would drop keys such as `constructor`. */
export const objectSchema = v.custom<JsonObject>(isObject, "Expected an object");

/** An object with bounded depth, which is safe to traverse recursively and to serialize. */
export const dataObjectSchema = v.pipe(
  objectSchema,
  v.check((data) => isWithinDepth(data, maxDepth), `Expected at most ${maxDepth} levels of nesting`),
);

export const countSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const countTextSchema = v.pipe(v.string(), v.digits(), v.transform(Number), countSchema);
export const booleanTextSchema = v.pipe(
  v.picklist(["true", "false"]),
  v.transform((flag) => flag === "true"),
);
export const jsonTextSchema = v.pipe(v.string(), v.parseJson());

/** A long poll's `wait` parameter, in seconds. */
export function createWaitSchema(maxSeconds: number): v.GenericSchema<string | undefined, number> {
  return v.optional(v.pipe(countTextSchema, v.toMaxValue(maxSeconds)), "0");
}

export function createTextSchema(maxLength: number): v.GenericSchema<string> {
  return v.pipe(
    v.string(),
    v.check((text) => isWithinLength(text, maxLength), `Expected at most ${maxLength} characters`),
  );
}

export function createByteLimitSchema(maxBytes: number): v.GenericSchema<string> {
  return v.pipe(v.string(), v.maxBytes(maxBytes));
}

export function createNonBlankTextSchema(maxLength: number): v.GenericSchema<string> {
  return v.pipe(
    createTextSchema(maxLength),
    v.check((text) => text.trim() !== "", "Expected text that is not blank"),
  );
}

/** Text that is normalized to one line, and must then not be blank. */
export function createLineSchema(maxLength: number): v.GenericSchema<string> {
  return v.pipe(v.string(), v.transform(toSingleLine), createNonBlankTextSchema(maxLength));
}

/** Parses `value` against `schema`, or throws a 400 with `code` that names the first invalid field. */
export function parseInput<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  code: string,
  name?: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const field = [name, v.getDotPath(issue)].filter(Boolean).join(".");
  const cause = issue.expected === "never" ? "Unknown field" : issue.message;
  throwHttpError(400, code, `${field && `${field}: `}${cause}.`.slice(0, 500));
}

/** Clients may send `null` for a field that they do not change, so a patch omits nullish values. */
export function omitNullish<T extends object>(fields: T): { [Key in keyof T]?: NonNullable<T[Key]> } {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined && value !== null),
  ) as never;
}
