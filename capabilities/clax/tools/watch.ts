import { updateWatch } from "../comments/watch.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"watch">(updateWatch);
