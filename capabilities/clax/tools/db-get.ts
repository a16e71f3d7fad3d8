import { describeDocument, findDocument, untrustedDataNote } from "../data/documents.ts";
import { hasErrorCode } from "../transport/errors.ts";
import { defineTool } from "./define-tool.ts";

/** A `not_found` error without `path` refers to the artifact, not the document. */
const isMissingDocument = (error: unknown): boolean => hasErrorCode(error, "not_found") && "path" in error.body;

export default defineTool<"db-get">(async (args, call) => {
  const { identity, route } = await findDocument(call, args);
  const doc = await call.request("GET", route, { query: { as_level: args.as_level }, requiredFields: ["doc"] }).then(
    (response) => describeDocument(response.doc),
    (error: unknown) => (isMissingDocument(error) ? null : Promise.reject(error)),
  );
  return { ...identity, exists: doc !== null, doc, note: untrustedDataNote };
});
