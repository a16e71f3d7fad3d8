import { appendFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { messageOf } from "@cratis/pi";
import type { Arguments } from "../manifest.types.ts";
import { openSignedInPage } from "../session/browser.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { rethrowWithFields, throwInvalidArgs } from "../transport/errors.ts";
import type { ResponseBody } from "../transport/responses.ts";
import { clampWaitSeconds } from "../transport/timeouts.ts";
import { defineTool } from "./define-tool.ts";

const requestsRoute = "/api/queue-requests";
const pollSeconds = 50;

const getInboxPath = (id: string): string => `/inbox?queue_request=${id}`;

const appendToEnvironmentFile = (path: string, text: string): Promise<void> =>
  appendFile(path, text, { mode: 0o600 }).catch((error: unknown) =>
    throwInvalidArgs(`write_env ${path} cannot be written: ${messageOf(error)}`),
  );

async function createRequest(call: ToolCall, args: Arguments["queue-request"]): Promise<string> {
  const { name, origins, reporters_see, note } = args;
  const body = { name, origins, reporters_see, note };
  const { request } = await call.request("POST", requestsRoute, { body, requiredFields: ["request"] });
  await openSignedInPage(call, getInboxPath(request.id));
  return request.id;
}

async function pollRequest(call: ToolCall, id: string, seconds: number): Promise<ResponseBody<"request">> {
  for (let remainingSeconds = seconds; ; remainingSeconds -= pollSeconds) {
    const query = { wait: Math.min(remainingSeconds, pollSeconds) };
    const response = await call.request("GET", `${requestsRoute}/${id}`, { query, requiredFields: ["request"] });
    if (response.request.status !== "pending" || remainingSeconds <= pollSeconds) return response;
  }
}

/** The server returns the grant's secrets only once, so `path` is tested first and the request is never aborted. */
async function takeGrant(call: ToolCall, id: string, path: string | undefined): Promise<object> {
  if (path) await appendToEnvironmentFile(path, "");
  const { request, grant, grant_taken, token, private_key } = await call.request(
    "POST",
    `${requestsRoute}/${id}/take`,
    {
      body: {},
      requiredFields: ["request"],
      signal: undefined,
    },
  );
  if (!grant) return { grant_taken };
  if (!path)
    return { grant, token, private_key, secret: "Shown once. Store them on the app's server; never commit them." };
  const variables = { CLAX_QUEUE: request.queue_id, CLAX_QUEUE_TOKEN: token, CLAX_QUEUE_KEY: private_key };
  const lines = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  await appendToEnvironmentFile(path, `\n${lines.join("\n")}\n`);
  return { grant, wrote: path, variables: Object.keys(variables) };
}

export default defineTool<"queue-request">(async (args, call) => {
  const { name, origins, write_env } = args;
  if (args.request_id === undefined ? name === undefined || !origins : (name ?? origins) !== undefined)
    throwInvalidArgs("Give name and origins, or else request_id.");
  if (write_env !== undefined && !isAbsolute(write_env)) throwInvalidArgs("write_env must be an absolute path.");
  const request_id =
    args.request_id === undefined ? await createRequest(call, args) : validateUlid("request_id", args.request_id);
  const addRequestId = rethrowWithFields({ request_id });
  const { request } = await pollRequest(call, request_id, clampWaitSeconds(args.timeout_s)).catch(addRequestId);
  const fields = { request_id, status: request.status, request, call_again: request.status === "pending" };
  if (fields.call_again) return { ...fields, url: call.resolveUrl(getInboxPath(request_id)) };
  return { ...fields, ...(await takeGrant(call, request_id, write_env).catch(addRequestId)) };
});
