import { postReportAction } from "../queues/reports.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-reply">(async (args, call) => {
  if (!args.body.trim()) throwInvalidArgs("body is blank.");
  return postReportAction(call, "comments", args);
});
