// Only the user can write on the target, so each copied comment ends with a line that names its author, time and
// embedded ID. The ID records the progress of an interrupted move.
import type { Comment, Thread } from "../protocol/wire.ts";
import { type RequestSender, requestBytes, requestJson } from "../transport/owner-requests.ts";
import type { MovedPage, MoveEndpoints } from "./move-versions.ts";

const copiedIdPattern = /\(moved comment (\w{26})\)$/;

const getCopiedId = ({ body }: Comment): string | undefined => copiedIdPattern.exec(body)?.[1];

/** A mention would send the old thread to an agent again, so its `@` becomes a full-width one. */
const formatCopy = ({ id, body, author_name, created_at }: Comment): string =>
  `${body}\n\n${author_name}, ${created_at} (moved comment ${id})`.replace(/(?<![\p{L}\p{N}])@(?=\w)/gu, "\uff20");

export async function listThreads(send: RequestSender, route: string): Promise<Thread[]> {
  const threads: Thread[] = [];
  for (let query: string | null = ""; query !== null;) {
    const path = `${route}/threads?include_resolved=true&limit=200${query}`;
    const page: { threads: Thread[]; next_cursor: string | null } = await requestJson(send, "GET", path);
    threads.push(...page.threads);
    query = page.next_cursor && `&cursor=${encodeURIComponent(page.next_cursor)}`;
  }
  return threads;
}

/** Returns the threads at `route` on the target, keyed by the embedded ID of their first comment. */
export async function findThreadCopies(target: RequestSender, route: string): Promise<Map<string | undefined, Thread>> {
  const threads = await listThreads(target, route);
  return new Map(threads.map((thread) => [thread.comments[0] && getCopiedId(thread.comments[0]), thread]));
}

/** Copies the comments of `thread` that `existingCopy` lacks, and counts each in `result`. */
export async function copyThread(
  { source, target }: MoveEndpoints,
  thread: Thread,
  existingCopy: Thread | undefined,
  result: MovedPage,
): Promise<void> {
  const threadsRoute = `/api/artifacts/${result.target_id}/threads`;
  const copiedIds = new Set(existingCopy?.comments.map(getCopiedId));
  let copy = existingCopy;
  for (const comment of thread.comments.filter(({ id }) => !copiedIds.has(id))) {
    const body = formatCopy(comment);
    const [path, content] = copy
      ? [`${threadsRoute}/${copy.id}/comments`, { body }]
      : [threadsRoute, await createThreadForm(source, thread, body)];
    copy = (await requestJson<{ thread: Thread }>(target, "POST", path, content)).thread;
    result.comments++;
  }
  // A thread that has been continued on the target keeps its status there.
  if (thread.status === "resolved" && copy?.status === "open" && copy.comments.every(getCopiedId))
    await requestJson(target, "POST", `${threadsRoute}/${copy.id}/resolve`, {});
}

async function createThreadForm(source: RequestSender, thread: Thread, body: string): Promise<FormData> {
  const form = new FormData();
  form.append("anchor", JSON.stringify(thread.anchor));
  form.append("version", String(thread.version_n));
  form.append("body", body);
  if (thread.has_clip) {
    const bytes = await requestBytes(source, "GET", `/api/artifacts/${thread.artifact_id}/threads/${thread.id}/clip`);
    form.append("clip", new File([new Uint8Array(bytes)], "clip.png", { type: "image/png" }));
  }
  return form;
}
