import * as v from "valibot";
import { kibibyte } from "../../../capabilities/clax/protocol/limits.ts";
import type { Anchor } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import { type Form, uploadSchema } from "../http/input.ts";
import {
  createByteLimitSchema,
  createLineSchema,
  createNonBlankTextSchema,
  dataObjectSchema,
  jsonTextSchema,
  parseInput,
} from "../schemas.ts";
import { findClipError } from "../storage/clips.ts";
import { parseAnchor } from "../threads/anchor.ts";

export const httpUrlSchema = v.pipe(
  createByteLimitSchema(2048),
  v.check((text) => /^https?:\/\//i.test(text) && URL.canParse(text), "Expected an http or https URL"),
);

const attachmentSchema = v.optional(v.pipe(createByteLimitSchema(16 * kibibyte), jsonTextSchema, dataObjectSchema));
const diagnosticsLineSchema = v.strictObject({
  at: v.string(),
  level: v.picklist(["debug", "info", "warn", "error"]),
  kind: v.picklist(["console", "error", "rejection", "request"]),
  text: v.string(),
});
const diagnosticsSchema = v.pipe(
  createByteLimitSchema(256 * kibibyte),
  v.transform((text) => text.split("\n").filter((line) => line.trim())),
  v.maxLength(200),
  v.array(v.pipe(jsonTextSchema, diagnosticsLineSchema)),
);
export type DiagnosticsLine = v.InferOutput<typeof diagnosticsLineSchema>;

const fieldsSchema = v.object({
  title: createLineSchema(200),
  body: v.string(),
  url: v.optional(httpUrlSchema),
  external_id: v.optional(createNonBlankTextSchema(2048)),
  metadata: attachmentSchema,
  context: attachmentSchema,
  diagnostics: v.optional(diagnosticsSchema, ""),
  clip: v.optional(uploadSchema),
});

export type NewReport = v.InferOutput<typeof fieldsSchema> & { anchor: Anchor | null };

export function parseNewReport(form: Form): NewReport {
  const fields = parseInput(fieldsSchema, form, "invalid_args");
  const clipError = fields.clip && findClipError(fields.clip.bytes);
  if (clipError) throwHttpError(400, "invalid_args", clipError);
  return { ...fields, anchor: form.anchor ? parseAnchor(form.anchor) : null };
}
