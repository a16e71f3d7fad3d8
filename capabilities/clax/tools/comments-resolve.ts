import { collectUnseenComments, createIdempotencyHeaders, findThread } from "../comments/threads.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"comments-resolve">(async (args, call) => {
  const { thread_id } = args;
  const { target, route } = await findThread(call, args);
  const options = { body: { as: "agent" }, headers: createIdempotencyHeaders(target) };
  const { guidance, thread } = await call.request("POST", `${route}/resolve`, options);
  if (guidance) return { thread_id, resolved: false, guidance };
  return { thread_id, resolved: true, status: thread?.status ?? null, ...collectUnseenComments(call, thread) };
});
