import { localizeClips, readClipImages } from "../comments/clips.ts";
import type { FeedbackBatch } from "../comments/feedback-batch.ts";
import { getFeedbackReceiver } from "../comments/pi-client.ts";
import { describeThread, describeWithheldComments, findThread, untrustedCommentsNote } from "../comments/threads.ts";
import type { Arguments } from "../manifest.types.ts";
import { type ArtifactTarget, getRemoteFields, resolveArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import type { Thread } from "../transport/responses.ts";
import { defineFeedbackTool } from "./define-tool.ts";

interface ThreadPage {
  target: ArtifactTarget;
  threads: Thread[];
  next_cursor?: string | null;
}

async function fetchThreads(call: ToolCall, args: Arguments["comments-read"]): Promise<ThreadPage> {
  const { url_or_id, thread_id, cursor, include_resolved = false } = args;
  if (thread_id !== undefined) {
    const { target, route } = await findThread(call, { url_or_id, thread_id });
    return { target, threads: [(await call.request("GET", route, { requiredFields: ["thread"] })).thread] };
  }
  const target = await resolveArtifact(call, url_or_id);
  const query = { include_resolved, cursor };
  return { ...(await call.request("GET", `${target.route}/threads`, { query, requiredFields: ["threads"] })), target };
}

const getCommentIds = (threads: Thread[]): string[] => threads.flatMap(({ comments }) => comments.map(({ id }) => id));

export default defineFeedbackTool<"comments-read">(async (args, call) => {
  const receiver = getFeedbackReceiver(call.context);
  const { target, next_cursor = null, ...page } = await fetchThreads(call, args);
  const threads = await localizeClips(call.client, page.threads, call.context.signal);
  const commentIds = new Set(getCommentIds(threads));
  for (const id of commentIds) receiver.seenCommentIds.add(id);
  if (!target.remoteInstance)
    receiver.acknowledgeWhenStored(getCommentIds(threads.filter((thread) => thread.sent_to_agent)));
  call.images.push(
    ...(await readClipImages(threads.filter(({ id, status }) => status === "open" || id === args.thread_id))),
  );
  const fields = {
    ...call.describePage(target.id),
    threads: threads.map(describeThread),
    next_cursor,
    note: untrustedCommentsNote,
    ...getRemoteFields(target),
    ...(target.remoteInstance && describeWithheldComments(threads)),
  };
  const isRedundant = ({ feedback, answers, withheld, notes }: FeedbackBatch): boolean =>
    feedback.length > 0 &&
    answers.length + withheld.length + notes.length === 0 &&
    feedback.every(({ comment_id }) => commentIds.has(comment_id));
  return [fields, (await receiver.collectFeedback(call)).filter((batch) => !isRedundant(batch))];
});
