import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { startEmbedded } from "../discovery/embedded.ts";
import type { Queue, Report } from "../protocol/wire.ts";
import { createEmbeddedSender, type RequestSender, requestJson } from "../transport/owner-requests.ts";

export const queueUsage = `clax queue list
clax queue create <name>
clax queue file <queue> <title> <what happened> [--url <address>] [--clip <file.png>]`;

const queueOptions = { url: { type: "string" }, clip: { type: "string" } } as const;

/** Runs `clax queue` with `args` on the embedded server, as the user. Returns the text to print. */
export async function runQueueCommand(
  home: string,
  args: string[],
  cwd: string,
  signal?: AbortSignal,
): Promise<string> {
  const { positionals, values } = parseArgs({ args, options: queueOptions, allowPositionals: true });
  const [action = "list", ...rest] = positionals;
  const connect = async (): Promise<RequestSender> => createEmbeddedSender(await startEmbedded(home, signal));
  if (action === "list" && rest.length === 0) return describeQueues(await listQueues(await connect()));
  if (action === "create" && rest.length > 0) {
    return describeQueues([
      (await requestJson<{ queue: Queue }>(await connect(), "POST", "/api/queues", { name: rest.join(" ") })).queue,
    ]);
  }
  const [queue, title, ...body] = rest;
  if (action !== "file" || !queue || !title || body.length === 0) throw new Error(`Usage:\n${queueUsage}`);
  const form = new FormData();
  form.append("title", title);
  form.append("body", body.join(" "));
  if (values.url) form.append("url", values.url);
  if (values.clip) form.append("clip", new File([await readFile(resolve(cwd, values.clip))], "clip.png"));
  return fileReport(await connect(), queue, form);
}

async function listQueues(send: RequestSender): Promise<Queue[]> {
  return (await requestJson<{ queues: Queue[] }>(send, "GET", "/api/queues")).queues;
}

function describeQueues(queues: Queue[]): string {
  return (
    queues.map(({ id, name }) => `${id}  ${name}`).join("\n") ||
    "There are no queues. Make one with: clax queue create <name>"
  );
}

async function fileReport(send: RequestSender, nameOrId: string, form: FormData): Promise<string> {
  const queues = await listQueues(send);
  const [queue, duplicate] = queues.filter(({ id, name }) =>
    [id, name].some((text) => text.toLowerCase() === nameOrId.toLowerCase()),
  );
  if (!queue || duplicate)
    throw new Error(
      `"${nameOrId}" names ${queue ? "several queues; give an ID" : "no queue"}.\n${describeQueues(queues)}`,
    );
  const { report } = await requestJson<{ report: Report }>(send, "POST", `/api/queues/${queue.id}/reports`, form);
  return `Filed report ${report.id} in ${queue.name}.`;
}
