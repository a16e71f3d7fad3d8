// Each copied version has a marker file, `moved-from/<embedded ID>-v<n>.json`. It is published atomically with the
// version, so the target records the progress of an interrupted move.

import { legacyContract } from "../protocol/contract.ts";
import type { Artifact, Asset, Version } from "../protocol/wire.ts";
import { RejectionError, type RequestSender, requestBytes, requestJson } from "../transport/owner-requests.ts";
import { encodePath } from "../transport/request.ts";

export interface MovedPage {
  id: string;
  title: string;
  /** The artifact's ID on the target, or null before the first version is copied. */
  target_id: string | null;
  /** How many versions, documents and comments this run copied. */
  versions: number;
  documents: number;
  comments: number;
  /** The items that were not copied, each with its reason. They remain in the embedded store. */
  left: string[];
}

export interface MoveEndpoints {
  source: RequestSender;
  target: RequestSender;
}

export interface ArtifactHistory {
  artifact: Artifact;
  versions: Version[];
}

/** The content of a marker file: the target's ID and URL for each copied asset, keyed by its embedded ID. */
type CopiedAssets = Record<string, { id: string; url: string }>;

const markerPattern = /^moved-from\/(\w{12})-v1\.json$/;
/** An asset's URL, or its ID alone, as `claude.assetUrl` takes it. */
const assetReferencePattern = /(?:(?:http:\/\/\w{12}\.localhost:\d+)?\/_clax\/blob\/)?([0-9A-Z]{26})/g;

const getMarkerPath = (id: string, n: number): string => `moved-from/${id}-v${n}.json`;
const getFileRoute = (id: string, n: number, path: string): string =>
  `/api/artifacts/${id}/versions/${n}/files/${encodePath(path)}`;

/** Returns the artifacts on `target` that are copies, keyed by their embedded ID. */
export async function findCopies(target: RequestSender, artifacts: Artifact[]): Promise<Map<string, ArtifactHistory>> {
  const copies = new Map<string, ArtifactHistory>();
  for (const { id } of artifacts.filter(({ forked_from }) => !forked_from)) {
    const copy = await requestJson<ArtifactHistory>(target, "GET", `/api/artifacts/${id}`);
    for (const path of Object.keys(copy.versions.find(({ n }) => n === 1)?.files ?? {})) {
      const original = markerPattern.exec(path)?.[1];
      if (original) copies.set(original, copy);
    }
  }
  return copies;
}

export const countCopiedVersions = (page: Artifact, copy: ArtifactHistory | undefined): number =>
  copy?.versions.filter(({ n, files }) => getMarkerPath(page.id, n) in files).length ?? 0;

/** Publishes the versions of `page` that `copy` lacks, and counts each in `result`. */
export async function copyVersions(
  endpoints: MoveEndpoints,
  page: Artifact,
  copy: ArtifactHistory | undefined,
  result: MovedPage,
): Promise<void> {
  const copiedCount = countCopiedVersions(page, copy);
  if (copiedCount >= page.current_version) return;
  if (copy && copy.artifact.current_version > copiedCount)
    throw new RejectionError(
      "diverged",
      `the copy has newer versions of its own, so the versions after v${copiedCount} were not copied.`,
    );
  const assets = copy
    ? await requestJson<CopiedAssets>(
        endpoints.target,
        "GET",
        getFileRoute(copy.artifact.id, copiedCount, getMarkerPath(page.id, copiedCount)),
      )
    : {};
  const { versions } = await requestJson<ArtifactHistory>(endpoints.source, "GET", `/api/artifacts/${page.id}`);
  const { title, description, icon } = page;
  for (const version of versions.slice(copiedCount)) {
    const { n, label, note } = version;
    const files = await collectChangedFiles(endpoints, version, versions[n - 2], (bytes) =>
      copyReferencedAssets(endpoints, result, assets, bytes),
    );
    files.set(getMarkerPath(page.id, n), { content: JSON.stringify(assets), encoding: "utf8" });
    if (n > 1) files.set(getMarkerPath(page.id, n - 1), null);
    const details = Object.entries({ title, description, icon, label, note, if_version: n > 1 ? n - 1 : null }).filter(
      ([, value]) => value !== null,
    );
    const path = result.target_id ? `/api/artifacts/${result.target_id}/versions` : "/api/artifacts";
    const { artifact } = await requestJson<ArtifactHistory>(endpoints.target, "POST", path, {
      ...Object.fromEntries(details),
      contract: (await readContract(endpoints, version)) ?? legacyContract,
      files: Object.fromEntries(files),
    });
    result.target_id = artifact.id;
    result.versions++;
  }
}

async function readContract(
  { source }: MoveEndpoints,
  { artifact_id, n, files }: Version,
): Promise<string | undefined> {
  if (!files["clax.json"]) return undefined;
  const manifest = await requestBytes(source, "GET", getFileRoute(artifact_id, n, "clax.json"));
  return JSON.parse(new TextDecoder().decode(manifest)).contract;
}

/** Returns the `files` that change `previousVersion` into `version`. Every publish must include index.html. */
async function collectChangedFiles(
  { source }: MoveEndpoints,
  version: Version,
  previousVersion: Version | undefined,
  rewrite: (bytes: Buffer) => Promise<Buffer>,
): Promise<Map<string, object | null>> {
  const files = new Map<string, object | null>(Object.keys(previousVersion?.files ?? {}).map((path) => [path, null]));
  for (const [path, { sha256, content_type }] of Object.entries(version.files)) {
    const previousFile = previousVersion?.files[path];
    files.delete(path);
    if (path !== "index.html" && previousFile?.sha256 === sha256 && previousFile.content_type === content_type)
      continue;
    const bytes = await rewrite(await requestBytes(source, "GET", getFileRoute(version.artifact_id, version.n, path)));
    files.set(path, { content: bytes.toString("base64"), encoding: "base64", content_type });
  }
  return files;
}

/** Uploads the assets that `bytes` references, and rewrites the references to the target's new IDs. */
async function copyReferencedAssets(
  { source, target }: MoveEndpoints,
  result: MovedPage,
  assets: CopiedAssets,
  bytes: Buffer,
): Promise<Buffer> {
  const text = bytes.toString("latin1");
  for (const id of new Set(Array.from(text.matchAll(assetReferencePattern), ([, id = ""]) => id))) {
    if (assets[id]) continue;
    const { status, bytes: content, headers } = await source("GET", `/api/artifacts/${result.id}/assets/${id}`);
    // The ID is not an asset's, or the reference was already broken.
    if (status === 404) continue;
    if (status !== 200) throw new RejectionError("unreadable", `asset ${id} could not be read.`);
    if (!result.target_id) {
      result.left.push(`asset ${id}: version 1 links to it, and an asset can only be added after that version.`);
      continue;
    }
    const form = new FormData();
    form.append("file", new File([new Uint8Array(content)], id, { type: headers["content-type"] }));
    const uploads = `/api/artifacts/${result.target_id}/assets`;
    const { asset, url } = await requestJson<{ asset: Asset; url: string }>(target, "POST", uploads, form);
    assets[id] = { id: asset.id, url };
  }
  const rewritten = text.replace(
    assetReferencePattern,
    (reference, id) => assets[id]?.[reference === id ? "id" : "url"] ?? reference,
  );
  return Buffer.from(rewritten, "latin1");
}
