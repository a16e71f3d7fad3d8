import { randomBytes } from "node:crypto";
import { hasErrorCode, throwClaxError } from "../../transport/errors.ts";
import {
  type Endpoint,
  type HttpRequest,
  type HttpResponse,
  parseResponseError,
  sendHttpRequest,
} from "../../transport/http.ts";
import { sleepUnlessAborted } from "../../transport/timeouts.ts";
import type { ClaxHome } from "../home.ts";
import { readGrant } from "./grant.ts";
import { signRequest } from "./signature.ts";

const maxSkewMs = 600_000;
const backoffDelaysMs = [1_000, 2_000, 4_000];

/** Returns the server's time minus the local time, in milliseconds. Throws above `maxSkewMs`. */
function measureClockSkew({ headers }: HttpResponse): number {
  const skewMs = Date.parse(headers.date ?? "") - Date.now();
  if (Math.abs(skewMs) > maxSkewMs) {
    const seconds = Math.round(Math.abs(skewMs) / 1000);
    throwClaxError(
      "clock_skew",
      `This machine's clock and the remote Clax's are ${seconds} s apart. Correct the wrong clock.`,
    );
  }
  return skewMs || 0;
}

/** Creates the endpoint of a remote Clax. Every request is signed with this machine's key. */
export function createRemoteEndpoint(home: ClaxHome): Endpoint {
  const { url, token, key } = readGrant(home);
  let skewMs = 0;

  function sendSigned({ headers: unsignedHeaders = {}, ...request }: HttpRequest): Promise<HttpResponse> {
    const { host } = url;
    const time = Math.floor((Date.now() + skewMs) / 1000);
    const nonce = randomBytes(16).toString("base64url");
    const signature = signRequest(key, { ...request, headers: unsignedHeaders, host, time, nonce, token });
    const headers = { ...unsignedHeaders, host, authorization: `Clax-Grant ${token}`, "clax-signature": signature };
    return sendHttpRequest(url.origin, { ...request, headers });
  }

  async function sendWithSkewCorrection(request: HttpRequest): Promise<HttpResponse> {
    const response = await sendSigned(request);
    if (!hasErrorCode(parseResponseError(response), "stale_request")) return response;
    skewMs = measureClockSkew(response);
    return sendSigned(request);
  }

  async function send(request: HttpRequest): Promise<HttpResponse> {
    for (const delayMs of backoffDelaysMs) {
      const response = await sendWithSkewCorrection(request);
      if (!hasErrorCode(parseResponseError(response), "limit_reached", "busy")) return response;
      await sleepUnlessAborted(delayMs * (1 + Math.random() / 4), request.signal);
    }
    return sendWithSkewCorrection(request);
  }

  return { kind: "remote", browserUrl: url.origin, token, send };
}
