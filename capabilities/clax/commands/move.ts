import { isDeepStrictEqual } from "node:util";
import { startEmbedded } from "../discovery/embedded.ts";
import type { Artifact, Doc } from "../protocol/wire.ts";
import { createEmbeddedSender, RejectionError, type RequestSender, requestJson } from "../transport/owner-requests.ts";
import { copyThread, findThreadCopies, listThreads } from "./move-threads.ts";
import {
  type ArtifactHistory,
  copyVersions,
  countCopiedVersions,
  findCopies,
  type MovedPage,
  type MoveEndpoints,
} from "./move-versions.ts";

/**
 * Copies every embedded page, with its versions, documents and comments, to the Clax server `to`. Deletes and overwrites nothing
 * on either side. Idempotent: a run after an interruption copies only what is missing.
 */
export async function moveEmbedded(home: string, to: RequestSender, signal?: AbortSignal): Promise<MovedPage[]> {
  const makeCancellable =
    (send: RequestSender): RequestSender =>
    async (...request) => {
      signal?.throwIfAborted();
      return send(...request);
    };
  const source = makeCancellable(createEmbeddedSender(await startEmbedded(home, signal)));
  const target = makeCancellable(to);
  const listArtifacts = async (send: RequestSender): Promise<Artifact[]> =>
    (await requestJson<{ artifacts: Artifact[] }>(send, "GET", "/api/artifacts")).artifacts;
  const [pages, targetArtifacts] = await Promise.all([listArtifacts(source), listArtifacts(target)]);
  if (targetArtifacts.some(({ id }) => id === pages[0]?.id))
    throw new Error("The target is the embedded server itself. Install and start Clax, then move.");
  const copies = await findCopies(target, targetArtifacts);
  const result: MovedPage[] = [];
  // Reverse order preserves the gallery's order on the target.
  for (const page of pages.reverse()) result.push(await movePage({ source, target }, page, copies.get(page.id)));
  return result;
}

export function describeMove(pages: MovedPage[]): string {
  const lines = pages.flatMap(({ id, title, target_id, versions, documents, comments, left }) => [
    `${title} (${id}${target_id ? ` → ${target_id}` : ""}): ${versions + documents + comments > 0 ? `copied ${versions} version(s), ${documents} document(s) and ${comments} comment(s)` : "nothing copied"}`,
    ...left.map((reason) => `  Left here: ${reason}`),
  ]);
  return [...lines, `${pages.length} page(s) remain in the embedded store. Nothing was deleted.`].join("\n");
}

async function movePage(
  endpoints: MoveEndpoints,
  page: Artifact,
  copy: ArtifactHistory | undefined,
): Promise<MovedPage> {
  const result: MovedPage = {
    id: page.id,
    title: page.title,
    target_id: copy?.artifact.id ?? null,
    versions: 0,
    documents: 0,
    comments: 0,
    left: [],
  };
  // A rejected step is recorded and does not stop the other steps or pages.
  const runStep = (subject: string, step: () => Promise<unknown>): Promise<unknown> =>
    step().catch((error) => {
      if (!(error instanceof RejectionError)) throw error;
      result.left.push(`${subject}: ${error.message}`);
    });
  await runStep("versions", () => copyVersions(endpoints, page, copy, result));
  if (!result.target_id) return result;
  const [from, to] = [`/api/artifacts/${page.id}`, `/api/artifacts/${result.target_id}`];
  await runStep("pin and tags", () => copyLabels(endpoints.target, page, copy?.artifact, to));
  const { paths } = await requestJson<{ paths: string[] }>(endpoints.source, "GET", `${from}/docs:paths`);
  for (const path of paths) {
    await runStep(`document ${path}`, async () => {
      if (await copyDocument(endpoints, `${from}/docs/${path}`, `${to}/docs/${path}`)) result.documents++;
    });
  }
  const threadCopies = await findThreadCopies(endpoints.target, to);
  for (const thread of await listThreads(endpoints.source, from)) {
    const threadCopy = threadCopies.get(thread.comments[0]?.id);
    await runStep(`thread ${thread.id}`, async () => {
      if (thread.version_n > countCopiedVersions(page, copy) + result.versions)
        throw new RejectionError("diverged", `it is on v${thread.version_n}, which was not copied.`);
      await copyThread(endpoints, thread, threadCopy, result);
    });
  }
  return result;
}

async function copyLabels(
  target: RequestSender,
  page: Artifact,
  copy: Artifact | undefined,
  to: string,
): Promise<void> {
  if (page.pinned && !copy?.pinned) await requestJson(target, "PATCH", to, { pinned: true });
  for (const { name, colour } of page.tags) {
    if (copy?.tags.some((tag) => tag.name.toLowerCase() === name.toLowerCase())) continue;
    await requestJson(target, "POST", "/api/tags", { name, colour }).catch(ignoreErrorCode("tag_exists"));
    await requestJson(target, "PATCH", `${to}/tags`, { add: [name] });
  }
}

/** Returns false if the target already has the document. A write without `if_version` can only create. */
async function copyDocument({ source, target }: MoveEndpoints, from: string, to: string): Promise<boolean> {
  const original = await requestJson<{ doc: Doc }>(source, "GET", from).catch(ignoreErrorCode("not_found"));
  if (!original)
    throw new RejectionError("private", "it is private to you as a viewer, and only your browser may write it.");
  const { data } = original.doc;
  if (await requestJson(target, "PUT", to, { data }).catch(ignoreErrorCode("if_version_required"))) return true;
  if (isDeepStrictEqual((await requestJson<{ doc: Doc }>(target, "GET", to)).doc.data, data)) return false;
  throw new RejectionError("differs", "the target has a different one, which was kept.");
}

function ignoreErrorCode(code: string): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof RejectionError && error.code === code) return undefined;
    throw error;
  };
}
