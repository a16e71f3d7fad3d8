import { findStore, resolveDocumentBody, validatePath } from "../data/documents.ts";
import type { Arguments } from "../manifest.types.ts";
import { maxBodyBytes } from "../protocol/limits.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { createBodyLimit } from "../transport/size-limits.ts";
import { defineTool } from "./define-tool.ts";

async function encodeWrite(call: ToolCall, write: Arguments["db-batch"]["writes"][number]): Promise<object> {
  const { op, if_version } = write;
  const path = validatePath(write.collection, write.doc_id);
  if (op !== "delete") return { op, path, data: await resolveDocumentBody(call, write), if_version };
  if ((write.data ?? write.file_path) !== undefined)
    throwInvalidArgs(`The delete of ${path} takes no data or file_path.`);
  return { op, path, if_version };
}

export default defineTool<"db-batch">(async (args, call) => {
  const writes = await Promise.all(args.writes.map((write) => encodeWrite(call, write)));
  const { artifact_id, route } = await findStore(call, args.url_or_id);
  const { results } = await call.request("POST", `${route}:batch`, {
    query: { as_level: args.as_level },
    body: { writes },
    limit: createBodyLimit(maxBodyBytes.documentBatch),
    requiredFields: ["results"],
  });
  return { artifact_id, atomic: true, results };
});
