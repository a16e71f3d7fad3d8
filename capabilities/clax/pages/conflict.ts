import type { ArtifactTarget } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { ClaxError } from "../transport/errors.ts";

/** Returns a `catch` handler that adds the current version and a merge hint to a 409 error. */
export const rethrowWithCurrentVersion =
  (call: ToolCall, { id, route }: ArtifactTarget) =>
  async (error: unknown): Promise<never> => {
    if (!(error instanceof ClaxError) || error.status !== 409) throw error;
    const history = await call
      .request("GET", route, { requiredFields: ["artifact", "versions"] })
      .catch(() => undefined);
    const current = history?.versions.find(({ n }) => n === history.artifact.current_version);
    if (!current) throw error;
    const { n, label = null, created_at, files } = current;
    throw error.withFields({
      current_version: { n, label, created_at, files: Object.keys(files), url: call.resolveUrl(`/a/${id}/v/${n}`) },
      hint: `Read version ${n} with clax_read, merge your change into it, and send that with if_version ${n}.`,
    });
  };
