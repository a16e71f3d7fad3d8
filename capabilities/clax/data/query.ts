import type { Arguments } from "../manifest.types.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { describeDocument, findStore, untrustedDataNote, validatePath } from "./documents.ts";

export async function queryDocuments(args: Arguments["db-query"], call: ToolCall): Promise<object> {
  const { where, order_by, limit, cursor } = args.query ?? {};
  const collection = validatePath(args.collection);
  const { artifact_id, route } = await findStore(call, args.url_or_id);
  const query = {
    collection,
    limit,
    cursor,
    where: where && JSON.stringify(where),
    order_by: order_by?.field,
    direction: order_by?.direction === "desc" ? "desc" : undefined,
    as_level: args.as_level,
  };
  const {
    docs,
    next_cursor = null,
    withheld_count,
  } = await call.request("GET", route, { query, requiredFields: ["docs"] });
  return {
    artifact_id,
    collection,
    docs: docs.map(describeDocument),
    next_cursor,
    note: untrustedDataNote,
    withheld_count,
  };
}
