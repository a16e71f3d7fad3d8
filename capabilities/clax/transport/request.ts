import { maxBodyBytes } from "../protocol/limits.ts";
import { type Endpoint, type HttpResponse, parseResponseError } from "./http.ts";
import { checkSize, createBodyLimit, type SizeLimit } from "./size-limits.ts";

/** The prefix of the session's routes. The ID is substituted on sending, because a retry may use a new session. */
export const sessionRoute = "/api/sessions/{own}";

export const uploadTimeoutMs = 120_000;
/** A server that exceeds this counts as stopped, so the value must allow for a loaded machine. */
export const healthTimeoutMs = 5_000;

export interface ClaxSession {
  id: string;
  /** Only issued by a remote Clax. */
  secret?: string;
}

/** An endpoint and the session registered with it. Outside Pi, `session` is undefined. */
export interface ServerBinding {
  endpoint: Endpoint;
  session?: ClaxSession;
}

type QueryValue = string | number | boolean;

export interface RequestOptions {
  query?: Record<string, QueryValue | QueryValue[] | undefined>;
  /** Sent as JSON, unless it is a `Uint8Array`. */
  body?: object;
  headers?: Record<string, string>;
  limit?: SizeLimit;
  timeoutMs?: number;
  signal?: AbortSignal;
}

function formatQueryString(query: RequestOptions["query"] = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
}

/** Percent-encodes all but unreserved characters and slashes. */
export const encodePath = (path: string): string =>
  encodeURIComponent(path)
    .replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%2F", "/");

/** Sends one request, without retries. Throws a `ClaxError` unless the status is 2xx. */
export async function sendRequest(
  binding: ServerBinding,
  method: string,
  route: string,
  options: RequestOptions = {},
): Promise<HttpResponse> {
  const { endpoint, session } = binding;
  const { query, body: payload, limit = createBodyLimit(maxBodyBytes.default), signal } = options;
  const body = payload instanceof Uint8Array ? payload : payload && Buffer.from(JSON.stringify(payload));
  checkSize("The request", body?.length ?? 0, limit);
  const headers = {
    "x-clax-channel": "agent",
    "x-clax-via": "pi",
    ...(session && { "x-clax-session": session.id }),
    ...(session?.secret && { "x-clax-session-secret": session.secret }),
    ...(body && { "content-type": "application/json" }),
    ...options.headers,
  };
  const path =
    route.replace(sessionRoute, `/api/sessions/${encodeURIComponent(session?.id ?? "")}`) + formatQueryString(query);
  const defaultTimeoutMs = query?.wait ? (Number(query.wait) + 10) * 1000 : 30_000;
  const response = await endpoint.send({
    method,
    path,
    headers,
    body,
    signal,
    timeoutMs: options.timeoutMs ?? defaultTimeoutMs,
  });
  const error = parseResponseError(response);
  if (error) throw error;
  return response;
}
