import { resolveLocalArtifact } from "../session/targets.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { sessionRoute } from "../transport/request.ts";
import { throwMissingField } from "../transport/responses.ts";
import { defineTool } from "./define-tool.ts";

const maxThreadCount = 20;

export default defineTool<"working">(async ({ url_or_id, thread_ids, message, done, background }, call) => {
  const threads = (thread_ids ?? []).map((id) => validateUlid("Each entry of thread_ids", id));
  if (threads.length > maxThreadCount)
    throwInvalidArgs(`thread_ids has ${threads.length} entries, and the limit is ${maxThreadCount}.`);
  if (background && (done || threads.length === 0))
    throwInvalidArgs("background requires thread_ids, and cannot be combined with done.");
  const { id } = await resolveLocalArtifact(call, url_or_id);
  const route = `${sessionRoute}/working/${id}`;
  if (done) {
    const query = { thread_ids: threads.join(",") || undefined };
    const { working, cleared } = await call.request("DELETE", route, { query, requiredFields: ["cleared"] });
    return { ...call.describePage(id), working: Boolean(working), cleared };
  }
  const response = await call.request("PUT", route, {
    body: { thread_ids, message, background: background || undefined },
  });
  const record = response.working ?? throwMissingField("working");
  const backgroundThreadIds = record.background_thread_ids?.length ? record.background_thread_ids : undefined;
  return {
    ...call.describePage(id),
    working: true,
    message: record.message ?? null,
    thread_ids: record.thread_ids,
    background_thread_ids: backgroundThreadIds,
    started_at: record.started_at,
    expires_in_s: backgroundThreadIds ? 3600 : 120,
    message_truncated: response.message_truncated ?? false,
  };
});
