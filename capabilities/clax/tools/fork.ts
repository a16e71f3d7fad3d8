import { resolveLocalArtifact } from "../session/targets.ts";
import { uploadTimeoutMs } from "../transport/request.ts";
import { defineTool } from "./define-tool.ts";

export default defineTool<"fork">(async (args, call) => {
  const source = await resolveLocalArtifact(call, args.url_or_id);
  const { artifact, version } = await call.request("POST", `${source.route}/fork`, {
    body: { version: args.version ?? source.version },
    requiredFields: ["artifact", "version"],
    timeoutMs: uploadTimeoutMs,
  });
  call.client.versions.recordVersion({ artifact_id: artifact.id, version: version.n }, call.details);
  call.client.watches.recordPublication(artifact.id);
  const { title, forked_from = null } = artifact;
  return { ...call.describePage(artifact.id), version: version.n, title, forked_from };
});
