import { postReportAction } from "../queues/reports.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-claim">((args, call) => postReportAction(call, "claim", args));
