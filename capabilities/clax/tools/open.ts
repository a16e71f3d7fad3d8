import { openArtifact } from "../pages/open.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"open">(({ url_or_id }, call) => openArtifact(call, url_or_id));
