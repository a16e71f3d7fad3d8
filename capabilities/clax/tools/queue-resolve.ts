import { postReportAction } from "../queues/reports.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-resolve">((args, call) => postReportAction(call, "resolve", args));
