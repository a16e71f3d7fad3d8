import { rethrowWithCurrentVersion } from "../pages/conflict.ts";
import { encodeFiles } from "../pages/files.ts";
import { maxBodyBytes, maxContentBytes } from "../protocol/limits.ts";
import { resolveLocalArtifact } from "../session/targets.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { sessionRoute } from "../transport/request.ts";
import { createBodyLimit } from "../transport/size-limits.ts";
import { defineTool } from "./define-tool.ts";

const draftLimit = { bytes: maxContentBytes.draft, code: "too_large" };

export default defineTool<"draft">(async (args, call) => {
  const { url_or_id, note, if_version, done } = args;
  if (done && (args.html ?? args.file_path ?? args.files) !== undefined)
    throwInvalidArgs("done cannot be combined with html, file_path or files.");
  const files = await encodeFiles(args, call.context.cwd, { perFile: draftLimit, total: draftLimit });
  if (!done && Object.keys(files).length === 0) throwInvalidArgs("Give html, file_path or files, or else done.");
  const target = await resolveLocalArtifact(call, url_or_id);
  const route = `${sessionRoute}/drafts/${target.id}`;
  if (done) {
    call.client.drafts.removeDraft(route);
    const { ended } = await call.request("DELETE", route, { requiredFields: ["ended"] });
    return { ...call.describePage(target.id), drafting: false, ended };
  }
  const { draft, note_truncated = false } = await call
    .request("PUT", route, {
      body: { files, note, if_version },
      limit: createBodyLimit(maxBodyBytes.draft),
      requiredFields: ["draft"],
    })
    .catch(rethrowWithCurrentVersion(call, target));
  call.client.drafts.recordDraft(route, { files, note, if_version: draft.base_version });
  return {
    ...call.describePage(target.id),
    drafting: true,
    base_version: draft.base_version,
    paths: draft.paths,
    note: draft.note ?? null,
    note_truncated,
    expires_in_s: 120,
  };
});
