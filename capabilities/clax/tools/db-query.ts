import { queryDocuments } from "../data/query.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"db-query">(queryDocuments);
