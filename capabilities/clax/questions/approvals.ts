import type { Arguments } from "../manifest.types.ts";
import { resolveLocalArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { rethrowWithFields, throwInvalidArgs } from "../transport/errors.ts";
import { sessionRoute } from "../transport/request.ts";

const noteByStatus: Record<string, string> = {
  open: "Your person has not decided. Call again with approval_id.",
  approved: "Approved. Read the withheld content again.",
  declined: "Your person declined. Go on without the withheld content.",
  withdrawn: "The request was withdrawn.",
};

export async function waitForApproval(call: ToolCall, approval_id: string, waitSeconds: number): Promise<object> {
  const response = await call.request("GET", `${sessionRoute}/approvals/${approval_id}`, {
    query: { wait: waitSeconds },
    requiredFields: ["status"],
  });
  const { status, scope = null, waited_s = 0 } = response;
  return { approval_id, status, scope, waited_s, call_again: status === "open", note: noteByStatus[status] ?? null };
}

/** Requests the user's approval to read content that another person wrote. */
export async function requestApproval(
  call: ToolCall,
  { url_or_id, thread_id, author }: NonNullable<Arguments["ask"]["approval"]>,
  waitSeconds: number,
): Promise<object> {
  if ((url_or_id ?? thread_id) === undefined) throwInvalidArgs("approval needs url_or_id or thread_id.");
  if (thread_id !== undefined) validateUlid("approval.thread_id", thread_id);
  const artifact_id = url_or_id === undefined ? undefined : (await resolveLocalArtifact(call, url_or_id)).id;
  const body = { artifact_id, thread_id, author };
  const { approval_id } = await call.request("POST", `${sessionRoute}/approvals`, {
    body,
    requiredFields: ["approval_id"],
  });
  return waitForApproval(call, approval_id, waitSeconds).catch(rethrowWithFields({ approval_id }));
}
