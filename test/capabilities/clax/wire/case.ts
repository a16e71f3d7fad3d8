// The format of a wire test case. Expected values come from Clax's contract, never from our client or embedded server.
import { expect } from "vitest";

export { daemonToken } from "../fakes.ts";

export interface Exchange {
  /** The method, the path exactly as sent, and the query in any order. */
  request: string;
  body?: unknown;
  headers?: Record<string, unknown>;
  /** 0 drops the connection. */
  status: number;
  /** JSON, or bytes. */
  response?: object;
}

export interface Case {
  title: string;
  tool: string;
  args: object;
  /** The call's requests in order, except the feedback poll after a success. */
  wire?: Exchange[];
  /** The exchange for that poll. The default has no feedback. */
  poll?: Exchange;
  /** The complete result. An empty `feedback` is omitted. */
  result?: object;
  error?: object;
  /** The text block after the JSON. */
  trailer?: string;
  images?: number;
}

/** `PORT` is a placeholder for the daemon's port, in requests and responses. */
export const baseUrl = "http://localhost:PORT";
export const sessionId = "01J9ZK3M4N5P6Q7R8S9T0V1W2X";
export const artifactId = "7q3k9m2x4b8d";
export const threadId = "01JA0000000000000000THREAD";
export const timestamp = "2026-11-02T09:30:00.000Z";

export const sessionRoute = `/api/sessions/${sessionId}`;
export const artifactRoute = `/api/artifacts/${artifactId}`;
export const page = { url_or_id: artifactId };
export const artifactIdentity = { artifact_id: artifactId, url: `${baseUrl}/a/${artifactId}` };

/** Matches free text for the model, which the contract does not specify. */
export const anyText = expect.stringMatching(/\w+ \w+/);

export const pngBytes = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export const createErrorBody = (code: string, fields = {}) => ({
  code,
  message: `The daemon says ${code}.`,
  ...fields,
});

export function expectRequest(request: string, body?: unknown, headers?: Exchange["headers"]) {
  const respondWith = (response?: object, status = response ? 200 : 204): Exchange => ({
    request,
    body,
    headers,
    status,
    response,
  });
  return {
    respondWith,
    failWith: (status: number, code: string, fields = {}) =>
      respondWith({ error: createErrorBody(code, fields) }, status),
  };
}

/** Creates a case in which the client itself returns the error, after the requests in `wire`. */
export const createRejectionCase = (
  title: string,
  tool: string,
  args: object,
  code = "invalid_args",
  fields = {},
  wire = [],
): Case => ({
  title: `rejects ${title}`,
  tool,
  args,
  wire,
  error: { code, message: anyText, ...fields },
});

/**
 * Returns `success` and one case per error response to its last request. The client must return each error unchanged.
 */
export function withErrors(success: Case, ...errors: [status: number, code: string, fields?: object][]): Case[] {
  const { tool, args, wire } = success;
  const { request, body, headers } = wire.at(-1);
  const failures = errors.map(([status, code, fields]) => ({
    title: `returns ${status} ${code}`,
    tool,
    args,
    wire: [...wire.slice(0, -1), expectRequest(request, body, headers).failWith(status, code, fields)],
    error: createErrorBody(code, fields),
  }));
  return [success, ...failures];
}
