import { mergeBatches } from "../comments/feedback-batch.ts";
import { getFeedbackReceiver } from "../comments/pi-client.ts";
import { resolveArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { throwClaxError } from "../transport/errors.ts";
import { clampWaitSeconds } from "../transport/timeouts.ts";
import { defineFeedbackTool } from "./define-tool.ts";

/** Comments on another instance's artifact arrive through its local mirror, which a watch creates. */
async function resolveLocalId(call: ToolCall, reference: string): Promise<string> {
  const { id, remoteInstance } = await resolveArtifact(call, reference);
  if (!remoteInstance) return id;
  return (
    remoteInstance.mirror ??
    throwClaxError("not_watching", `This Clax has no watch on ${remoteInstance.url}. Call clax_watch first.`)
  );
}

export default defineFeedbackTool<"wait-for-feedback">(async ({ url_or_id, timeout_s = 50 }, call) => {
  const artifact = url_or_id === undefined ? undefined : await resolveLocalId(call, url_or_id);
  const seconds = clampWaitSeconds(timeout_s);
  call.context.progress(`Waiting up to ${seconds} s for a comment`);
  const { waited, batches } = await getFeedbackReceiver(call.context).waitForFeedback(call, seconds, artifact);
  const { feedback, answers, withheld } = mergeBatches(batches);
  return [{ waited_s: waited, call_again: feedback.length + answers.length + withheld.length === 0 }, batches];
});
