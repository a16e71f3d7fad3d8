import { getQueueRoute } from "../queues/reports.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import type { Report } from "../transport/responses.ts";
import { defineTool } from "./define-tool.ts";

const summarizeReport = ({ context, ...report }: Report): object => ({
  ...report,
  context_summary: context
    ? {
        release: context.release ?? null,
        captured_at: context.captured_at ?? null,
        mode: context.capture?.mode ?? null,
      }
    : null,
});

export default defineTool<"queue-list">(async ({ queue, state, cursor }, call) => {
  if (queue === undefined) {
    if ((state ?? cursor) !== undefined) throwInvalidArgs("state and cursor need a queue.");
    return call.request("GET", "/api/queues", { requiredFields: ["queues"] });
  }
  const query = { state: state === "all" ? undefined : (state ?? "active"), cursor };
  const page = await call.request("GET", `${getQueueRoute(queue)}/reports`, { query, requiredFields: ["reports"] });
  return { ...page, reports: page.reports.map(summarizeReport) };
});
