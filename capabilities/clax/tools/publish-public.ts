import type { Arguments } from "../manifest.types.ts";
import { pollQuestion } from "../questions/questions.ts";
import { resolveLocalArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { rethrowWithFields, throwInvalidArgs } from "../transport/errors.ts";
import { uploadTimeoutMs } from "../transport/request.ts";
import type { ResponseBody } from "../transport/responses.ts";
import { clampWaitSeconds } from "../transport/timeouts.ts";
import { defineTool } from "./define-tool.ts";

type PublishPublicArguments = Arguments["publish-public"];

const noteByStatus = {
  approval_pending: "The person has to approve this in Clax. Give them the URL, and call again with question_id.",
  answered: "The person has answered. Call again with question_id to go on.",
};

function validateArguments(args: PublishPublicArguments): void {
  const { remote, mode, site_access, content_security_policy, question_id } = args;
  if (!["update", "fork", "new"].includes(mode ?? "update"))
    throwInvalidArgs(`mode must be "update", "fork" or "new", but is ${JSON.stringify(mode)}.`);
  if (!["world", "private"].includes(site_access ?? "world"))
    throwInvalidArgs(`site_access must be "world" or "private", but is ${JSON.stringify(site_access)}.`);
  if (site_access && (remote ?? mode) !== undefined)
    throwInvalidArgs("site_access cannot be combined with remote or mode.");
  if (!["self", "unrestricted"].includes(content_security_policy ?? "self"))
    throwInvalidArgs(
      `content_security_policy must be "self" or "unrestricted", but is ${JSON.stringify(content_security_policy)}.`,
    );
  if (content_security_policy && (remote ?? mode ?? site_access) !== undefined)
    throwInvalidArgs("content_security_policy cannot be combined with remote, mode or site_access.");
  if (question_id !== undefined) validateUlid("question_id", question_id);
}

function requestPublication(call: ToolCall, route: string, args: PublishPublicArguments): Promise<ResponseBody> {
  const { remote = null, mode = null, site_access, content_security_policy, question_id = null } = args;
  if (site_access ?? content_security_policy)
    return call.request("PATCH", route, { body: { site_access, content_security_policy, question_id } });
  return call.request("POST", `${route}/push`, { body: { remote, mode, question_id }, timeoutMs: uploadTimeoutMs });
}

const describePending = (status: keyof typeof noteByStatus, { question_id, inbox_url }: ResponseBody): object => ({
  status,
  question_id,
  url: inbox_url,
  // The embedded server shows the request on the page, and has no question to wait on.
  call_again: Boolean(question_id),
  note: question_id ? noteByStatus[status] : "The person has to allow this on the page. Give them the URL.",
});

function describeOutcome(response: ResponseBody, args: PublishPublicArguments): object {
  if (response.status === "approval_pending") return describePending("approval_pending", response);
  const { artifact, site_url = null, url = null, remote, pushed = [], link, assets_not_pushed = null } = response;
  if (args.content_security_policy) {
    const content_security_policy = artifact?.content_security_policy ?? "self";
    return { status: content_security_policy, content_security_policy, site_url };
  }
  if (response.status !== "pushed") {
    const site_access = artifact?.site_access ?? null;
    return { status: site_access === "world" ? "open" : "private", site_access, site_url };
  }
  const follows_new_versions = link?.auto ?? false;
  return { status: "published", url, remote: remote?.origin ?? null, pushed, follows_new_versions, assets_not_pushed };
}

export default defineTool<"publish-public">(async (args, call) => {
  validateArguments(args);
  const seconds = clampWaitSeconds(args.timeout_s);
  const { route } = await resolveLocalArtifact(call, args.url_or_id);
  const firstResponse = await requestPublication(call, route, args);
  const { question_id } = firstResponse;
  if (firstResponse.status !== "approval_pending" || !question_id) return describeOutcome(firstResponse, args);
  call.context.progress(`Waiting for your approval at ${firstResponse.inbox_url}`);
  const { question, waited_s = 0 } = await pollQuestion(call, question_id, seconds).catch(
    rethrowWithFields({ question_id }),
  );
  if (question.status === "open") return describePending("approval_pending", firstResponse);
  // A push may take two minutes, and `timeout_s` has already elapsed.
  if (!args.site_access && !args.content_security_policy && waited_s >= seconds)
    return describePending("answered", firstResponse);
  return describeOutcome(await requestPublication(call, route, { ...args, question_id }), args);
});
