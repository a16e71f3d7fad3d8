import type { Arguments } from "../manifest.types.ts";
import { rethrowWithCurrentVersion } from "../pages/conflict.ts";
import { encodeFiles, indexFileName, type WireFile } from "../pages/files.ts";
import { findTags, getSortedTagNames } from "../pages/tags.ts";
import { legacyContract, usesLegacyApi } from "../protocol/contract.ts";
import { maxBodyBytes, maxContentBytes } from "../protocol/limits.ts";
import { extractTitle } from "../protocol/title.ts";
import { getArtifactRoute, resolveLocalArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { validateUlid } from "../session/validate-ulid.ts";
import { hasErrorCode, throwInvalidArgs, toClaxError } from "../transport/errors.ts";
import { uploadTimeoutMs } from "../transport/request.ts";
import type { ResponseBody } from "../transport/responses.ts";
import { createBodyLimit } from "../transport/size-limits.ts";
import { defineTool } from "./define-tool.ts";

type PublishResponse = ResponseBody<"artifact" | "version">;

const fileLimits = {
  perFile: { bytes: maxContentBytes.file, code: "file_too_large" },
  total: createBodyLimit(maxContentBytes.version),
};

const postVersion = (call: ToolCall, route: string, body: object): Promise<PublishResponse> =>
  call.request("POST", route, {
    body,
    requiredFields: ["artifact", "version"],
    limit: createBodyLimit(maxBodyBytes.publish),
    timeoutMs: uploadTimeoutMs,
  });

/** A current server takes a missing title from the page. Clax 0.7.1 rejects the request, so it is sent again with one. */
const createArtifact = (call: ToolCall, body: { title?: string }, page?: WireFile | null): Promise<PublishResponse> =>
  postVersion(call, "/api/artifacts", body).catch((error: unknown) => {
    const isTitleRequired = body.title === undefined && hasErrorCode(error, "invalid_args");
    const title = isTitleRequired && page?.encoding === "utf8" && extractTitle(page.content);
    if (!title) throw error;
    return postVersion(call, "/api/artifacts", { ...body, title });
  });

/**
 * Clax chooses a page's contract from its first version. If a later version starts to use `window.claude`, it would
 * be served without that API.
 */
async function inferContract(call: ToolCall, files: Record<string, WireFile | null>): Promise<string | undefined> {
  const isLegacy = Object.values(files).some((file) => file?.encoding === "utf8" && usesLegacyApi(file.content));
  return isLegacy && !files["clax.json"] && (await call.connect()).endpoint.kind !== "embedded"
    ? legacyContract
    : undefined;
}

async function updateArtifact(
  call: ToolCall,
  reference: string,
  { if_version }: Arguments["publish"],
  body: object,
): Promise<PublishResponse> {
  const target = await resolveLocalArtifact(call, reference);
  // Using the version that the model last saw turns a concurrent edit into a conflict instead of overwriting it.
  const baseVersion =
    if_version ??
    call.client.versions.get(target.id) ??
    (await call.request("GET", target.route, { requiredFields: ["artifact"] })).artifact.current_version;
  return postVersion(call, `${target.route}/versions`, { ...body, if_version: baseVersion }).catch(
    rethrowWithCurrentVersion(call, target),
  );
}

/** The page is already published, so an error is returned in `tags_error` instead of thrown. */
const addTags = (call: ToolCall, id: string, add: string[]): Promise<object> =>
  call.request("PATCH", `${getArtifactRoute(id)}/tags`, { body: { add }, requiredFields: ["tags"] }).then(
    ({ tags }) => ({ tags: getSortedTagNames(tags) }),
    (error: unknown) => ({ tags_error: toClaxError(error).body }),
  );

function describePendingApprovals({ pending_capabilities: pending }: PublishResponse): string | undefined {
  const names = [...(pending?.capabilities ?? []), ...(pending?.hosts ?? [])];
  return names.length > 0 ? `The person has yet to approve, on the page: ${names.join(", ")}.` : undefined;
}

export default defineTool<"publish">(async (args, call) => {
  const { id, url, title, description, icon, label, note, capabilities, addresses } = args;
  if (id !== undefined && url !== undefined) throwInvalidArgs("Give id or url, not both.");
  if (args.html === undefined && args.file_path === undefined) throwInvalidArgs("Give the page as html or file_path.");
  for (const address of addresses ?? []) validateUlid("Each entry of addresses", address);
  const reference = id ?? url;
  const files = await encodeFiles(args, call.context.cwd, fileLimits);
  const tags = args.tags?.length ? await findTags(call, args.tags) : [];

  const contract = args.contract ?? (await inferContract(call, files));
  const body = { files, title, description, icon, label, note, capabilities, contract, addresses };
  const published = await (reference === undefined
    ? createArtifact(call, body, files[indexFileName])
    : updateArtifact(call, reference, args, body));
  const { artifact, version } = published;
  call.client.versions.recordVersion({ artifact_id: artifact.id, version: version.n }, call.details);
  call.client.watches.recordPublication(artifact.id);
  return {
    ...call.describePage(artifact.id),
    version: version.n,
    title: artifact.title,
    files: Object.keys(version.files),
    note: version.note ?? null,
    note_truncated: published.note_truncated ?? false,
    addressed: version.addresses ?? [],
    tags: getSortedTagNames(artifact.tags),
    warnings: published.warnings?.length ? published.warnings : undefined,
    waiting: describePendingApprovals(published),
    ...(tags.length > 0 && (await addTags(call, artifact.id, tags))),
  };
});
