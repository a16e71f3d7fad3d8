import { writeDocument } from "../data/write.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"db-set">((args, call) => writeDocument("PUT", args, call));
