import { resolveLocalArtifact } from "../session/targets.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"delete">(async ({ url_or_id }, call) => {
  const { id, route } = await resolveLocalArtifact(call, url_or_id);
  await call.send("DELETE", route);
  return { artifact_id: id, deleted: true };
});
