import { postReportAction } from "../queues/reports.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-renew">((args, call) => postReportAction(call, "renew", args));
