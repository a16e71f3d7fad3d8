import { setPinned } from "../pages/pin.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"unpin">(({ url_or_id }, call) => setPinned(call, url_or_id, false));
