import type { Arguments } from "../manifest.types.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { findDocument, resolveDocumentBody } from "./documents.ts";

/** PUT replaces the document, and PATCH merges into it. */
export async function writeDocument(
  method: "PUT" | "PATCH",
  args: Arguments["db-set"],
  call: ToolCall,
): Promise<object> {
  const { if_version, as_level } = args;
  const body = { data: await resolveDocumentBody(call, args), if_version };
  const { identity, route } = await findDocument(call, args);
  const { doc, created } = await call.request(method, route, { query: { as_level }, body, requiredFields: ["doc"] });
  return { ...identity, version: doc.version, ...(method === "PUT" && { created: created ?? null }) };
}
