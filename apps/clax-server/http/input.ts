import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import * as v from "valibot";
import { maxBodyBytes } from "../../../capabilities/clax/protocol/limits.ts";
import { jsonTextSchema, parseInput } from "../schemas.ts";
import type { Env } from "./caller.ts";
import { throwHttpError } from "./errors.ts";

const bodyLimits: [path: RegExp, bytes: number][] = [
  [/^\/api\/artifacts(\/\w+\/versions)?$/, maxBodyBytes.publish],
  [/^\/api\/artifacts\/\w+\/assets$/, maxBodyBytes.asset],
  [/^\/api\/(artifacts\/\w+\/threads|queues\/\w+\/reports)$/, maxBodyBytes.clip],
  [/^\/api\/artifacts\/\w+\/docs:batch$/, maxBodyBytes.documentBatch],
  [/^\/api\/sessions\/\w+\/drafts\/\w+$/, maxBodyBytes.draft],
  [/^\/api\/sessions\/\w+\/questions$/, maxBodyBytes.question],
];

/** Buffers the request body, so that a handler does not await between reading a record and writing it. */
export const readBody: MiddlewareHandler<Env> = (c, next) => {
  if (c.req.method === "GET") return next();
  const maxSize = bodyLimits.find(([path]) => path.test(c.req.path))?.[1] ?? maxBodyBytes.default;
  const onError = (): never =>
    throwHttpError(413, "body_too_large", `The request body exceeds this route's limit of ${maxSize} bytes.`);
  return bodyLimit({ maxSize, onError })(c, async () => {
    c.set("body", await c.req.arrayBuffer());
    await next();
  });
};

/** Parses the body against `schema`. An empty body is treated as `{}`. */
export function parseJsonBody<Schema extends v.GenericSchema>(
  c: Context<Env>,
  schema: Schema,
  code = "invalid_json",
): v.InferOutput<Schema> {
  const text = new TextDecoder().decode(c.var.body);
  if (text === "") return parseInput(schema, {}, code);
  if (!/^application\/json\b/i.test(c.req.header("content-type") ?? "")) {
    throwHttpError(400, "invalid_json", "Send the body with Content-Type: application/json.");
  }
  return parseInput(schema, parseInput(jsonTextSchema, text, "invalid_json"), code);
}

export function parseQuery<Schema extends v.GenericSchema>(
  c: Context,
  schema: Schema,
  code = "invalid_query",
): v.InferOutput<Schema> {
  return parseInput(schema, c.req.query(), code);
}

export interface Upload {
  name: string;
  type: string;
  bytes: Buffer;
}

export type Form = Record<string, string | Upload>;

/** Parses a multipart body. Await it before reading any record, which could otherwise become stale. */
export async function parseFormBody(c: Context<Env>): Promise<Form> {
  const form = await new Response(c.var.body, { headers: { "content-type": c.req.header("content-type") ?? "" } })
    .formData()
    .catch(() => throwHttpError(400, "invalid_multipart", "The body is not valid multipart/form-data."));
  const parts = Array.from(form, async ([name, part]) => [
    name,
    // Form encoding converts every line break to CRLF.
    typeof part === "string"
      ? part.replaceAll("\r\n", "\n")
      : { name: part.name, type: part.type, bytes: Buffer.from(await part.arrayBuffer()) },
  ]);
  return Object.fromEntries(await Promise.all(parts));
}

export const uploadSchema = v.object(
  { name: v.string(), type: v.string(), bytes: v.custom<Buffer>(Buffer.isBuffer) },
  "Expected a file",
);
