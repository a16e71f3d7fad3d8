import { queryDocuments } from "../data/query.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"db-list">(async (args, call) => {
  if (args.query?.where || args.query?.order_by) throwInvalidArgs("where and order_by are for clax_db_query.");
  return queryDocuments(args, call);
});
