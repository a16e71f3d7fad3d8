import { postReportAction } from "../queues/reports.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-fix">(async ({ preview, ...args }, call) => {
  if (!args.summary.trim()) throwInvalidArgs("summary is blank.");
  return postReportAction(call, "fix", { ...args, ...(preview && { preview }) });
});
