import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { describeWithheldComments } from "../comments/threads.ts";
import { indexFileName } from "../pages/files.ts";
import { decodeHtml, isHtmlType } from "../protocol/html-encoding.ts";
import { type ArtifactTarget, getRemoteFields, resolveArtifact } from "../session/targets.ts";
import type { ToolCall } from "../session/tool-call.ts";
import { hasErrorCode, throwClaxError } from "../transport/errors.ts";
import { encodePath } from "../transport/request.ts";
import { defineTool } from "./define-tool.ts";

const textTypePattern = /^\s*(text\/[^;]*|application\/(json|javascript)|image\/svg\+xml)\s*(;|$)/i;

function describeContent(storedBytes: Buffer, type: string, maxBytes: number): object {
  const bytes = isHtmlType(type) && !isUtf8(storedBytes) ? Buffer.from(decodeHtml(storedBytes)) : storedBytes;
  const truncated = bytes.length > maxBytes;
  const sizes = { truncated, size: bytes.length };
  if (!textTypePattern.test(type))
    return { ...sizes, content_base64: truncated ? undefined : bytes.toString("base64") };
  // `StringDecoder` omits a character that the truncation splits.
  return { ...sizes, content: truncated ? new StringDecoder().write(bytes.subarray(0, maxBytes)) : bytes.toString() };
}

async function fetchRemoteFields(call: ToolCall, target: ArtifactTarget): Promise<object> {
  const listing = call.request("GET", `${target.route}/threads`, { query: { include_resolved: false } });
  return {
    ...getRemoteFields(target),
    ...describeWithheldComments((await listing.catch(() => undefined))?.threads ?? []),
  };
}

export default defineTool<"read">(
  async ({ url_or_id, path = indexFileName, version: requestedVersion, max_bytes = 200_000 }, call) => {
    const target = await resolveArtifact(call, url_or_id);
    const { artifact, versions } = await call.request("GET", target.route, {
      requiredFields: ["artifact", "versions"],
    });
    const version = requestedVersion ?? target.version ?? artifact.current_version;
    const { files, files_withheld } =
      versions.find(({ n }) => n === version) ??
      throwClaxError("not_found", `Artifact ${target.id} has no version ${version}.`);
    const route = `${target.route}/versions/${version}/files/${encodePath(path)}`;
    const file = Object.hasOwn(files, path) ? files[path] : undefined;
    if (!file) {
      // A withheld file is not listed, so only a request distinguishes it from a missing file.
      const fileError = files_withheld && (await call.send("GET", route).catch((error: unknown) => error));
      if (hasErrorCode(fileError, "withheld")) throw fileError;
      throwClaxError(
        "not_found",
        `Version ${version} has no file ${JSON.stringify(path)}. Its files are ${JSON.stringify(Object.keys(files))}.`,
      );
    }
    const { bytes } = await call.send("GET", route);
    const artifactVersion = { artifact_id: target.id, version };
    if (!target.remoteInstance) call.client.versions.recordVersion(artifactVersion, call.details);
    return {
      ...artifactVersion,
      path,
      content_type: file.content_type,
      ...describeContent(bytes, file.content_type, max_bytes),
      ...(target.remoteInstance && (await fetchRemoteFields(call, target))),
    };
  },
);
