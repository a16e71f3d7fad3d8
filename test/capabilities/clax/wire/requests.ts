import type { IncomingHttpHeaders } from "node:http";
import type { RecordedRequest } from "../fakes.ts";

export interface ParsedRequest {
  request: string;
  headers: IncomingHttpHeaders;
  body?: unknown;
}

/** Sorts and decodes the query, whose order and encoding are not significant. The path is unchanged. */
export function normalizeRequest(request: string): string {
  const [methodAndPath, query] = request.split(/\?(.*)/);
  const parameters = new URLSearchParams(query);
  // Whether an earlier case's acknowledgement is still in progress depends on timing. delivery.test.ts controls that.
  if (parameters.get("tier") === "piggyback") parameters.delete("resends", "false");
  parameters.sort();
  return query === undefined ? methodAndPath : `${methodAndPath} ${JSON.stringify([...parameters])}`;
}

function parseBody(bytes: Buffer, type = ""): unknown {
  if (bytes.length === 0) return undefined;
  if (type === "application/json") return JSON.parse(bytes.toString());
  const boundary = type.split("boundary=")[1];
  const onePart = new RegExp(`^--${boundary}\r\n(.*?)\r\n\r\n(.*)\r\n--${boundary}--\r\n$`, "s");
  const [, partHeaders, content = ""] = onePart.exec(bytes.toString("latin1")) ?? [];
  return { partHeaders, bytes: Buffer.from(content, "latin1") };
}

export const parseRequest = ({ method, url, headers, body }: RecordedRequest): ParsedRequest => ({
  request: `${method} ${url}`,
  headers,
  body: parseBody(body, headers["content-type"]),
});
