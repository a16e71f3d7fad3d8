import { request as createRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { ignoreErrors, isRecord } from "@cratis/pi";
import { mebibyte } from "../protocol/limits.ts";
import { ClaxError, createCancelledError, type ErrorBody, NotConnectedError, throwClaxError } from "./errors.ts";

export interface HttpRequest {
  method: string;
  /** The path and query string, already encoded. */
  path: string;
  headers?: Record<string, string>;
  body?: Uint8Array;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

/** A discovered server. `send` adds the credentials and returns the response, whatever its status. */
export interface Endpoint {
  kind: "daemon" | "embedded" | "remote";
  /** The origin of the URLs shown to the user. */
  browserUrl: string;
  token: string;
  send(request: HttpRequest): Promise<HttpResponse>;
}

const connectTimeoutMs = 2_000;
const maxResponseBytes = 128 * mebibyte;

/**
 * Sends one request on a new connection. `fetch` is avoided because Pi may route it through a proxy, which must not
 * see the token. A reused connection would hide whether a failed request reached the server.
 */
export function sendHttpRequest(
  origin: string,
  { body, timeoutMs, signal, ...requestOptions }: HttpRequest,
): Promise<HttpResponse> {
  if (signal?.aborted) return Promise.reject(createCancelledError());
  return new Promise((resolve, reject) => {
    const headers = { ...requestOptions.headers, ...(body && { "content-length": body.length }) };
    const request = createRequest(origin, { ...requestOptions, headers, agent: false, signal });
    let isConnected = false;
    const handleError = (error: Error): void => {
      const unreachable = {
        code: "daemon_unreachable",
        message: `The request to Clax at ${origin} failed: ${error.message}.`,
      };
      if (signal?.aborted) reject(createCancelledError());
      else if (error instanceof ClaxError) reject(error);
      else reject(isConnected ? new ClaxError(unreachable) : new NotConnectedError(unreachable));
      request.destroy();
    };
    const timer = setTimeout(() => handleError(createTimeoutError(requestOptions, timeoutMs)), timeoutMs);
    request.on("socket", (socket) => {
      socket.setTimeout(connectTimeoutMs, () =>
        handleError(new Error(`the connection timed out after ${connectTimeoutMs} ms`)),
      );
      socket.once("connect", () => {
        isConnected = true;
        socket.setTimeout(0);
      });
    });
    request.on("response", (response) => readResponse(response).then(resolve, handleError));
    request.on("error", handleError).on("close", () => clearTimeout(timer));
    request.end(body);
  });
}

/** An empty `token` adds no header. */
export const addBearerToken = (request: HttpRequest, token: string): HttpRequest =>
  token ? { ...request, headers: { ...request.headers, authorization: `Bearer ${token}` } } : request;

function createTimeoutError({ method, path }: Pick<HttpRequest, "method" | "path">, timeoutMs: number): ClaxError {
  const advice = method === "GET" ? "" : " The change may have been made: check the current state before retrying.";
  const detail = `${method} ${path} timed out after ${timeoutMs / 1000} s`;
  return new ClaxError({
    code: "timeout",
    message: `The Clax request timed out after ${timeoutMs / 1000} s.${advice}`,
    detail,
  });
}

async function readResponse(response: IncomingMessage): Promise<HttpResponse> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > maxResponseBytes) throwClaxError("bad_response", "The Clax response exceeds the limit of 128 MiB.");
    chunks.push(chunk);
  }
  return { status: response.statusCode ?? 0, headers: response.headers, bytes: Buffer.concat(chunks) };
}

export function parseJsonObject({ status, bytes }: HttpResponse): Record<string, unknown> | undefined {
  const value: unknown = status === 204 ? {} : ignoreErrors(() => JSON.parse(bytes.toString()));
  return isRecord(value) ? value : undefined;
}

/** Returns the error in `response`, or undefined for a 2xx status. */
export function parseResponseError(response: HttpResponse): ClaxError | undefined {
  const { status } = response;
  if (status >= 200 && status < 300) return undefined;
  const error = parseJsonObject(response)?.error;
  const defaultBody = { code: "http_error", message: `Clax responded with HTTP status ${status} and no error body.` };
  return new ClaxError(isRecord(error) ? (error as ErrorBody) : defaultBody, status);
}
