import { type FetchLike, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toSentence } from "../../base/problems.ts";
import { withTimeout } from "../../base/timeout.ts";
import { LoginRequiredError, type ServerChannel, SessionExpiredError } from "./channel.ts";
import { type Endpoint, usesOAuth } from "./endpoint.ts";
import { createAuthorizedFetch } from "./oauth/authorization.ts";

const terminateTimeoutMs = 1000;

/** Creates the channel to a Streamable HTTP or legacy SSE server. `isAnonymous` omits the stored access token. */
export function createHttpChannel(endpoint: Endpoint, options: { isAnonymous?: boolean } = {}): ServerChannel {
  const { url, displayUrl, headers } = endpoint;
  const sendRequest: FetchLike = usesOAuth(endpoint) ? createAuthorizedFetch(endpoint, options) : fetch;
  let transport: StreamableHTTPClientTransport | SSEClientTransport | undefined;
  let closing: Promise<void> | undefined;
  let loginError: LoginRequiredError | undefined;

  const fetchInSession: FetchLike = async (target, init) => {
    const response = await sendRequest(target, init).catch((error: unknown) => {
      if (error instanceof LoginRequiredError) loginError = error;
      throw error;
    });
    const hasSession = endpoint.transport === "sse" || new Headers(init?.headers).has("mcp-session-id");
    if (response.status !== 404 || init?.method !== "POST" || !hasSession) return response;
    await response.body?.cancel();
    throw new SessionExpiredError("the server does not know the session (HTTP 404)");
  };

  const transportOptions = { requestInit: { headers }, fetch: fetchInSession };

  function createSseTransport(): SSEClientTransport {
    const sse = new SSEClientTransport(url, transportOptions);
    const startStream = sse.start.bind(sse);
    // EventSource keeps only the message of an error that `fetch` throws.
    sse.start = () => startStream().catch((error: unknown) => Promise.reject(loginError ?? error));
    return sse;
  }

  async function closeSession(): Promise<void> {
    const terminateSession = (): unknown =>
      transport instanceof StreamableHTTPClientTransport && transport.terminateSession();
    await withTimeout("Session termination", terminateTimeoutMs, terminateSession).catch(() => undefined);
    await transport?.close();
  }

  return {
    canCloseSilently: true,
    async createTransport() {
      transport =
        endpoint.transport === "sse" ? createSseTransport() : new StreamableHTTPClientTransport(url, transportOptions);
      return transport;
    },
    formatFailure: (cause) => `${toSentence(cause)}\nURL: ${displayUrl}`,
    close: () => (closing ??= closeSession()),
  };
}
