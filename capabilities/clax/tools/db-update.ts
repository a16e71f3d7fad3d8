import { writeDocument } from "../data/write.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"db-update">((args, call) => writeDocument("PATCH", args, call));
