import * as v from "valibot";
import type { Version } from "../../../capabilities/clax/protocol/wire.ts";
import { countSchema, objectSchema } from "../schemas.ts";
import type { ArtifactRecord } from "./artifacts.ts";
import { filesSchema } from "./files.ts";

export const maxNoteLength = 280;

const optionalTextSchema = v.nullish(v.string());
export const detailSchemas = {
  title: optionalTextSchema,
  description: optionalTextSchema,
  icon: optionalTextSchema,
  capabilities: v.nullish(objectSchema),
};
export const publicationSchema = v.object({
  ...detailSchemas,
  files: filesSchema,
  contract: optionalTextSchema,
  label: optionalTextSchema,
  note: optionalTextSchema,
  addresses: v.nullish(v.array(v.string()), []),
  if_version: v.nullish(countSchema),
});
export type Publication = v.InferOutput<typeof publicationSchema>;

export interface PublishResult {
  artifact: ArtifactRecord;
  version: Version;
  warnings?: string[];
}
