// Requests without the agent's headers, which Clax attributes to the server's owner.
import { addBearerToken, type Endpoint, type HttpResponse, parseResponseError, sendHttpRequest } from "./http.ts";
import { uploadTimeoutMs } from "./request.ts";

interface EncodedBody {
  type: string;
  bytes: Uint8Array;
}

/** Sends one request and returns the response, whatever its status. */
export type RequestSender = (method: string, path: string, body?: EncodedBody) => Promise<HttpResponse>;

/** One request was rejected. Unlike a connection error, this does not affect later requests. */
export class RejectionError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function createEndpointSender(
  { send }: Pick<Endpoint, "send">,
  timeoutMs = uploadTimeoutMs,
  signal?: AbortSignal,
): RequestSender {
  return (method, path, body) =>
    send({ method, path, headers: body && { "content-type": body.type }, body: body?.bytes, timeoutMs, signal });
}

export function createEmbeddedSender(
  { port, token }: { port: number; token: string },
  timeoutMs?: number,
): RequestSender {
  return createEndpointSender(
    { send: (request) => sendHttpRequest(`http://127.0.0.1:${port}`, addBearerToken(request, token)) },
    timeoutMs,
  );
}

/** Returns the body of a 2xx response, and throws a `RejectionError` for any other status. */
export async function requestBytes(send: RequestSender, method: string, path: string, body?: object): Promise<Buffer> {
  const response = await send(method, path, body && (await encodeBody(body)));
  const error = parseResponseError(response);
  if (error) throw new RejectionError(error.body.code, error.message);
  return response.bytes;
}

/** Sends `body` as JSON, or as multipart if it is a `FormData`, and parses the JSON response. */
export async function requestJson<T>(send: RequestSender, method: string, path: string, body?: object): Promise<T> {
  return JSON.parse((await requestBytes(send, method, path, body)).toString());
}

async function encodeBody(body: object): Promise<EncodedBody> {
  const encoded = body instanceof FormData ? new Response(body) : Response.json(body);
  return { type: encoded.headers.get("content-type") ?? "", bytes: Buffer.from(await encoded.arrayBuffer()) };
}
