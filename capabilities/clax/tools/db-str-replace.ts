import { findStore, validatePath } from "../data/documents.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"db-str-replace">(async (args, call) => {
  const { field, old_str, new_str, replace_all = false, if_version, as_level } = args;
  const path = validatePath(args.collection, args.doc_id);
  const { artifact_id, route } = await findStore(call, args.url_or_id);
  const body = { path, field, old_str, new_str, replace_all, if_version };
  const { doc } = await call.request("POST", `${route}:str_replace`, {
    query: { as_level },
    body,
    requiredFields: ["doc"],
  });
  return { artifact_id, path, version: doc.version };
});
