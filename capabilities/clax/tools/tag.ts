import { getSortedTagNames } from "../pages/tags.ts";
import { resolveLocalArtifact } from "../session/targets.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"tag">(async ({ url_or_id, add = [], remove = [] }, call) => {
  if (add.length + remove.length === 0) throwInvalidArgs("Give at least one tag in add or remove.");
  const { id, route } = await resolveLocalArtifact(call, url_or_id);
  const response = await call.request("PATCH", `${route}/tags`, {
    body: { add, remove },
    requiredFields: ["tags", "changed"],
  });
  return { artifact_id: id, tags: getSortedTagNames(response.tags), changed: response.changed };
});
