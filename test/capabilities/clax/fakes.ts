// Test doubles for Clax: a scriptable HTTP server, and a binary that writes its address to daemon.json.

import { mkdirSync, writeFileSync } from "node:fs";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startLoopbackServer } from "../../support/http-server.ts";
import { readJsonLines } from "../../support/json-lines.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

export const daemonToken = "5f1d0c7e9b3a48d2a6c4e8f0b1d3a5c7";
export const artifactId = "7q3k9mzx2b4d";
export const threadId = "01J9ZK3M4N5P6Q7R8S9T0V1W2X";

export interface RecordedRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  response: ServerResponse;
  /** Whether the client is still waiting for the response. */
  isOpen: boolean;
}

export interface FakeResponse {
  status?: number;
  headers?: Record<string, string>;
  /** Sent as JSON, unless it is text or bytes. */
  body?: unknown;
}

/** Returns undefined for the default response, or "pending" to leave the request open. */
type Handler = (request: RecordedRequest) => FakeResponse | "pending" | undefined;

export const createErrorResponse = (status: number, code: string, message = code): FakeResponse => ({
  status,
  body: { error: { code, message } },
});

export function sendResponse(response: ServerResponse, { status = 200, headers, body = {} }: FakeResponse) {
  const isRaw = typeof body === "string" || body instanceof Uint8Array;
  response.writeHead(status, headers).end(isRaw ? body : JSON.stringify(body));
}

/**
 * Starts a loopback server that records its requests. Outside a test, set `closeAfterTest` to false and call `close`.
 */
export async function startHttpServer(handle: Handler, { closeAfterTest = true } = {}) {
  const received: RecordedRequest[] = [];
  const server = await startLoopbackServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await buffer(incoming), response, isOpen: true };
    response.on("close", () => Object.assign(request, { isOpen: false }));
    received.push(request);
    const result = handle(request) ?? createErrorResponse(404, "not_found");
    if (result !== "pending") sendResponse(response, result);
  });
  if (closeAfterTest) onTestFinished(server.close);
  const findRequests = (pattern: RegExp) => received.filter(({ method, url }) => pattern.test(`${method} ${url}`));
  return { ...server, received, findRequests };
}

/**
 * Starts a daemon with session IDs `S1`, `S2` and so on, no pages and no comments. `handle` overrides its responses.
 */
export async function startFakeDaemon(handle: Handler = () => undefined, options = {}) {
  let sessions = 0;
  function getDefaultResponse({ url }: RecordedRequest): ReturnType<Handler> {
    if (url === "/healthz") return { body: { version: "0.15.0" } };
    if (url === "/api/sessions") return { status: 201, body: { session: { id: `S${++sessions}` } } };
    if (/[?&]wait=[1-9]/.test(url)) return "pending";
    return { body: { artifacts: [], tags: [], feedback: [], text: null } };
  }
  const server = await startHttpServer((request) => handle(request) ?? getDefaultResponse(request), options);
  const address = { port: server.port, pid: process.pid, token: daemonToken, bind: "127.0.0.1" };
  return { ...server, address, writeAddressFile: (home: string) => writeFixture(join(home, "daemon.json"), address) };
}

export function writeFixture(file: string, content: object | string, mode?: number) {
  mkdirSync(dirname(file), { recursive: true });
  const isRaw = typeof content === "string" || content instanceof Uint8Array;
  writeFileSync(file, isRaw ? content : JSON.stringify(content), { mode });
  return file;
}

/**
 * Returns a `clax` script whose `serve` command writes `address`, or runs the code in `serve`. Runs are appended to
 * `log`.
 */
export const createBinaryScript = ({
  address = {},
  version = "clax 0.15.0",
  log = "",
  serve = "",
}) => `#!${process.execPath}
const fs = require("node:fs");
const { CLAX_HOME: home, CLAX_CHANNEL: channel } = process.env;
const commandLine = process.argv.slice(2).join(" ");
const log = ${JSON.stringify(log)};
if (log) fs.appendFileSync(log, JSON.stringify({ commandLine, home, channel, pid: process.pid }) + "\\n");
if (commandLine === "--version") console.log(${JSON.stringify(version)});
if (commandLine === "serve --json") {
  ${
    serve ||
    `fs.mkdirSync(home, { recursive: true });
  fs.writeFileSync(home + "/" + process.pid, ${JSON.stringify(JSON.stringify(address))});
  fs.renameSync(home + "/" + process.pid, home + "/daemon.json");`
  }
}
`;

export function createFakeBinary(
  options: Parameters<typeof createBinaryScript>[0] = {},
  path = join(createTemporaryDirectory(), "clax"),
) {
  const log = join(createTemporaryDirectory(), "runs");
  writeFixture(path, createBinaryScript({ ...options, log }), 0o755);
  return { path, readRuns: () => readJsonLines(log) };
}

/** Clax has no Windows build, and the fake binary is a script. */
export const isClaxUnsupported = process.platform === "win32";
