import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { ulid } from "ulid";

const maxHeaderLength = 2048;

/** Encodes `record` as the header `name`. Returns no header if the value exceeds `maxHeaderLength`. */
export function encodeHeader(name: string, record: object): Record<string, string> {
  const value = Buffer.from(JSON.stringify(record)).toString("base64url");
  return value.length <= maxHeaderLength ? { [name]: value } : {};
}

/** Creates the record of a tool call for Clax's audit trail. */
export const createCallRecord = ({ id, name }: { id: string; name: string }, args: object): object => ({
  call_id: ulid(),
  tool: name.replace(/^clax_/, ""),
  harness_tool: name,
  args_sha256: `sha256:${hash("sha256", canonicalize(args) ?? "{}")}`,
  started_at: new Date().toISOString(),
  harness_call_id: id,
});
