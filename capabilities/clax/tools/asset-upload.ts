import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { maxBodyBytes, maxContentBytes } from "../protocol/limits.ts";
import { readLocalFile, resolveLocalFile } from "../session/local-files.ts";
import { type ArtifactTarget, resolveLocalArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { rethrowWithFields, throwInvalidArgs } from "../transport/errors.ts";
import { type RequestOptions, uploadTimeoutMs } from "../transport/request.ts";
import { createBodyLimit } from "../transport/size-limits.ts";
import { defineTool } from "./define-tool.ts";

const assetLimit = { bytes: maxContentBytes.asset, code: "asset_too_large" };

/** `FormData` would set the part's content type, which Clax must infer from the file name. */
function encodeMultipart(path: string, bytes: Buffer): RequestOptions {
  const boundary = randomUUID();
  const name = basename(path).replace(/["\\\r\n]/g, "_");
  const head = `--${boundary}\r\nContent-Disposition: form-data; name="file"; filename="${name}"\r\n\r\n`;
  return {
    body: Buffer.concat([Buffer.from(head), bytes, Buffer.from(`\r\n--${boundary}--\r\n`)]),
    headers: { "content-type": `multipart/form-data; boundary=${boundary}` },
  };
}

function resolveAssetUrl(call: ToolCall, { id }: ArtifactTarget, url: string): string {
  if (URL.canParse(url)) return url;
  const { hostname, port } = new URL(call.resolveUrl());
  const isOnSite = url.startsWith("/_clax/") && ["localhost", "127.0.0.1"].includes(hostname);
  return isOnSite ? `http://${id}.localhost:${port}${url}` : call.resolveUrl(url);
}

export default defineTool<"asset-upload">(async ({ url_or_id, file_path, file_paths = [] }, call) => {
  const paths = [file_path ?? [], file_paths].flat();
  if (paths.length === 0) throwInvalidArgs("Give file_path or file_paths.");
  const forms: [pathArgument: string, form: RequestOptions][] = [];
  for (const pathArgument of paths) {
    const file = await resolveLocalFile(pathArgument, call.context.cwd, assetLimit);
    forms.push([pathArgument, encodeMultipart(file.path, await readLocalFile(file))]);
  }
  const target = await resolveLocalArtifact(call, url_or_id);
  const assets: object[] = [];
  for (const [path, form] of forms) {
    const options = { ...form, limit: createBodyLimit(maxBodyBytes.asset), timeoutMs: uploadTimeoutMs };
    const { asset, url } = await call
      .request("POST", `${target.route}/assets`, { ...options, requiredFields: ["asset", "url"] })
      .catch(rethrowWithFields({ path, uploaded: assets }));
    assets.push({
      id: asset.id,
      // A relative URL remains valid in a fork and after the embedded server's port changes.
      url: (await call.connect()).endpoint.kind === "embedded" ? url : resolveAssetUrl(call, target, url),
      content_type: asset.content_type,
      size: asset.size,
    });
  }
  return { assets };
});
