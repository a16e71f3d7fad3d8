import { postReportAction } from "../queues/reports.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"queue-release">((args, call) => postReportAction(call, "release", args));
