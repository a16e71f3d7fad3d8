import { resolveLocalArtifact } from "../session/targets.ts";
import { sessionRoute } from "../transport/request.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"git-remote">(async ({ url_or_id, scope }, call) => {
  const { id } = await resolveLocalArtifact(call, url_or_id);
  const access = await call.request("POST", `${sessionRoute}/git-token/${id}`, { body: { scope } });
  return { ...access, ...call.describePage(id) };
});
