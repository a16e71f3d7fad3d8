import { sessionRoute } from "../transport/request.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"where-to-ask">(
  async (_args, call) =>
    (await call.request("GET", `${sessionRoute}/where-to-ask`, { requiredFields: ["where_to_ask"] })).where_to_ask,
);
