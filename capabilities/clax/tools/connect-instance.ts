import { messageOf } from "@cratis/pi";
import { updateWatch } from "../comments/watch.ts";
import { openSignedInPage } from "../session/browser.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { rethrowWithFields, throwInvalidArgs } from "../transport/errors.ts";
import type { ResponseBody } from "../transport/responses.ts";
import { throwMissingField } from "../transport/responses.ts";
import { clampWaitSeconds } from "../transport/timeouts.ts";
import { defineTool } from "./define-tool.ts";

const requestsRoute = "/api/remotes/requests";
const pollSeconds = 50;

/** Maps a request ID to the artifact URL that the request was made for. */
const createArtifactUrlsByRequest = (): Map<string, string> => new Map();

const getInboxPath = (id: string): string => `/inbox?remote_request=${id}`;

async function pollRequest(call: ToolCall, id: string, seconds: number): Promise<ResponseBody<"status">> {
  for (let remainingSeconds = seconds, waited_s = 0; ; remainingSeconds -= pollSeconds) {
    const query = { wait: Math.min(remainingSeconds, pollSeconds) };
    const response = await call.request("GET", `${requestsRoute}/${id}`, { query, requiredFields: ["status"] });
    waited_s += response.waited_s ?? 0;
    if (response.status !== "open" || response.retry_after_s || remainingSeconds <= pollSeconds)
      return { ...response, waited_s };
  }
}

async function waitForDecision(call: ToolCall, id: string, seconds: number): Promise<object> {
  await call.connect();
  const url = call.resolveUrl(getInboxPath(id));
  call.context.progress(`Waiting for your answer at ${url}`);
  const response = await pollRequest(call, id, seconds).catch(rethrowWithFields({ request_id: id }));
  if (response.status === "open")
    return { ...response, url, tell_terminal: `Clax asks you to connect an instance: ${url}` };
  const artifactUrl = call.context.state(createArtifactUrlsByRequest).get(id);
  if (response.status !== "connected" || !artifactUrl) return response;
  return updateWatch({ url_or_id: artifactUrl }, call).then(
    (result) => ({ ...response, watch: result }),
    (error: unknown) => ({ ...response, watch_error: messageOf(error) }),
  );
}

export default defineTool<"connect-instance">(async ({ url_or_origin: url, reason, request_id, timeout_s }, call) => {
  if ((url === undefined) === (request_id === undefined))
    throwInvalidArgs("Give exactly one of url_or_origin and request_id.");
  const seconds = clampWaitSeconds(timeout_s);
  if (url === undefined) return waitForDecision(call, validateUlid("request_id", request_id ?? ""), seconds);
  const response = await call.request("POST", requestsRoute, { body: { url, reason }, requiredFields: ["status"] });
  if (response.status !== "open") return { ...response, call_again: false };
  const { id } = response.request ?? throwMissingField("request");
  if (URL.parse(url)?.pathname.startsWith("/a/")) call.context.state(createArtifactUrlsByRequest).set(id, url);
  const opened = await openSignedInPage(call, getInboxPath(id));
  return { ...(await waitForDecision(call, id, seconds)), opened };
});
