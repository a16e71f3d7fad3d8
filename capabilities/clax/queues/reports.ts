import type { ToolCall } from "../session/tool-call.ts";
import { validateUlid } from "../session/validate-ulid.ts";

type ReportArguments = Record<"queue" | "report_id", string>;

export const getQueueRoute = (queue: string): string => `/api/queues/${validateUlid("queue", queue)}`;

export const getReportRoute = ({ queue, report_id }: ReportArguments): string =>
  `${getQueueRoute(queue)}/reports/${validateUlid("report_id", report_id)}`;

/** Posts `action` with all arguments except `queue` and `report_id`, and returns the response body. */
export const postReportAction = async (
  call: ToolCall,
  action: string,
  { queue, report_id, ...body }: ReportArguments,
): Promise<object> =>
  call.request("POST", `${getReportRoute({ queue, report_id })}/${action}`, { body, requiredFields: ["report"] });
