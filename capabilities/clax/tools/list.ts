import { getSortedTagNames } from "../pages/tags.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { defineTool } from "./define-tool.ts";

const defaultPageSize = 50;
const maxPageSize = 200;

export default defineTool<"list">(async ({ limit = defaultPageSize, scope, tags, cursor = "0" }, call) => {
  if (!/^\d+$/.test(cursor)) throwInvalidArgs("cursor must be the next_cursor of an earlier clax_list result.");
  const { artifacts } = await call.request("GET", "/api/artifacts", {
    query: { tag: tags },
    requiredFields: ["artifacts"],
  });
  const { session } = await call.connect();
  const listed = artifacts.filter(({ owner_session_id }) => scope !== "mine" || owner_session_id === session?.id);
  const endIndex = Number(cursor) + Math.min(limit, maxPageSize);
  return {
    artifacts: listed.slice(Number(cursor), endIndex).map((artifact) => ({
      id: artifact.id,
      url: call.describePage(artifact.id).url,
      title: artifact.title ?? null,
      version: artifact.current_version,
      pinned: artifact.pinned,
      tags: getSortedTagNames(artifact.tags),
      updated_at: artifact.updated_at,
      owner_session_id: artifact.owner_session_id ?? null,
    })),
    ...(endIndex < listed.length && { total: listed.length, next_cursor: String(endIndex) }),
  };
});
