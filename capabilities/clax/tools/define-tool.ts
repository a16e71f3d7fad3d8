import type { ToolModule, ToolResult } from "@cratis/pi";
import { type FeedbackBatch, mergeBatches } from "../comments/feedback-batch.ts";
import { getFeedbackReceiver, getPiClient } from "../comments/pi-client.ts";
import type { Arguments } from "../manifest.types.ts";
import type { ClaxOptions, Client } from "../session/client.ts";
import { describeError, redactSecrets } from "../session/error-reporting.ts";
import { ToolCall } from "../session/tool-call.ts";

export type ToolHandler<Id extends keyof Arguments, Result = object> = (
  args: Arguments[Id],
  call: ToolCall,
) => Promise<Result>;
export type ClaxTool<Id extends keyof Arguments> = ToolModule<Arguments[Id], ClaxOptions>;

/** Defines a tool whose result is the fields from `handler` plus the feedback received since the last call. */
export const defineTool = <Id extends keyof Arguments>(handler: ToolHandler<Id>): ClaxTool<Id> =>
  defineFeedbackTool(async (args, call) => [
    await handler(args, call),
    await getFeedbackReceiver(call.context).collectFeedback(call),
  ]);

/** Defines a tool whose `handler` returns both the result fields and the feedback batches. */
export const defineFeedbackTool =
  <Id extends keyof Arguments>(handler: ToolHandler<Id, [object, FeedbackBatch[]]>): ClaxTool<Id> =>
  async (args, context) => {
    const call = new ToolCall(getPiClient(context), context, args);
    const result = await handler(args, call).then(
      ([fields, batches]) => createSuccessResult(call, fields, mergeBatches(batches)),
      (error: unknown) => createErrorResult(call, error),
    );
    call.reportOutcome(result.isError ? "error" : "ok");
    return result;
  };

function createSuccessResult(
  { client, context, images, details }: ToolCall,
  fields: object,
  batch: FeedbackBatch,
): ToolResult {
  const { feedback, answers, withheld, notes, text } = batch;
  const optionalLists = Object.entries({ answers, withheld, notes }).filter(([, list]) => list.length > 0);
  const waitingCount = getFeedbackReceiver(context).waitingCommentCount;
  const more_feedback =
    waitingCount > 0 ? `${waitingCount} more comments are waiting. Get them with clax_wait_for_feedback.` : undefined;
  const json = JSON.stringify({ ...fields, feedback, ...Object.fromEntries(optionalLists), more_feedback }, null, 2);
  const comments = text ? [createTextPart(client, `---\n${text}`)] : [];
  return { content: [createTextPart(client, json), ...images, ...comments, ...batch.images], details };
}

function createErrorResult({ client }: ToolCall, error: unknown): ToolResult {
  const json = JSON.stringify({ error: describeError(client, error), feedback: [] }, null, 2);
  return { content: [createTextPart(client, json)], isError: true };
}

const createTextPart = (client: Client, text: string): { type: "text"; text: string } => ({
  type: "text",
  text: redactSecrets(client, text),
});
