import { currentContract, usesLegacyApi } from "../../../capabilities/clax/protocol/contract.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import type { Version } from "../../../capabilities/clax/protocol/wire.ts";
import { getBlockedOriginWarnings } from "../pages/external-origins.ts";
import type { Services } from "../services.ts";
import type { StoredFile } from "../storage/blobs.ts";
import type { ArtifactRecord } from "./artifacts.ts";
import { isTextType } from "./files.ts";
import { getCapabilityWarnings, manifestPath, readManifest } from "./manifest.ts";

/** Returns what will not work in `version`, including in the files that it carries forward. */
export function getPageWarnings(
  { blobs, getPort }: Pick<Services, "blobs" | "getPort">,
  artifact: ArtifactRecord,
  version: Version,
): string[] {
  const files = new Map(
    Object.entries(version.files)
      .filter(([, { content_type }]) => isTextType(content_type))
      .map(([path, info]) => [path, blobs.get(artifact.id, info)]),
  );
  return [
    ...getBlockedOriginWarnings(files, artifact, getPort()),
    ...getCapabilityWarnings(artifact.capabilities),
    ...getContractWarnings(files),
  ];
}

function getContractWarnings(files: Map<string, StoredFile>): string[] {
  const manifest = files.get(manifestPath);
  if (!manifest || readManifest(manifest).contract !== currentContract) return [];
  const [path] = [...files].find(([, { bytes }]) => usesLegacyApi(bytes.toString("latin1"))) ?? [];
  return path
    ? [`${quoteText(path)} uses window.claude, which ${currentContract} does not provide. Use window.clax.`]
    : [];
}
