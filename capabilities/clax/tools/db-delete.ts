import { findDocument } from "../data/documents.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"db-delete">(async (args, call) => {
  const { if_version, as_level } = args;
  const { identity, route } = await findDocument(call, args);
  const { deleted } = await call.request("DELETE", route, {
    query: { if_version, as_level },
    requiredFields: ["deleted"],
  });
  return { ...identity, deleted };
});
