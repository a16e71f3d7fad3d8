import { collectUnseenComments, createIdempotencyHeaders, findThread } from "../comments/threads.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { throwMissingField } from "../transport/responses.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"comments-reply">(async (args, call) => {
  const { thread_id, text } = args;
  if (!text.trim()) throwInvalidArgs("text is blank.");
  const { target, route } = await findThread(call, args);
  if (args.addressed && target.remoteInstance) throwInvalidArgs("addressed is only for live pages of this Clax.");
  const { guidance, comment, thread, addressed } = await call.request("POST", `${route}/comments`, {
    body: { body: text, author_kind: "agent", addressed: args.addressed || undefined },
    headers: createIdempotencyHeaders(target),
  });
  if (guidance) return { thread_id, replied: false, guidance };
  if (!comment) throwMissingField("comment");
  return { thread_id, replied: true, comment_id: comment.id, addressed, ...collectUnseenComments(call, thread) };
});
