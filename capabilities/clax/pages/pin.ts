import { resolveLocalArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";

export async function setPinned(call: ToolCall, reference: string, pinned: boolean): Promise<object> {
  const { id, route } = await resolveLocalArtifact(call, reference);
  const { artifact } = await call.request("PATCH", route, { body: { pinned }, requiredFields: ["artifact"] });
  return { artifact_id: id, pinned: artifact.pinned };
}
