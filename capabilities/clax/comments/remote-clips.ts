import { join } from "node:path";
import { isRecord } from "@cratis/pi";
import { isArtifactId, isUlid } from "../protocol/ids.ts";
import { maxContentBytes } from "../protocol/limits.ts";
import type { Client } from "../session/client.ts";
import { writePrivateFile } from "../session/private-file.ts";
import { throwClaxError, toClaxError } from "../transport/errors.ts";
import { isPng } from "./clips.ts";

type LocalClip = { path: string; reason?: undefined } | { path: null; reason: string };
type ClipClient = Pick<Client, "connection" | "home">;

const fetchConcurrency = 4;
const fetchTimeoutMs = 5_000;
const remoteFile = { path: null, reason: "it is on the other machine" };

/** Returns a copy of `value` with each `clip_path` and `snapshot_path` replaced. */
function replaceFiles(value: unknown, resolveClip: (name: string) => LocalClip): unknown {
  if (Array.isArray(value)) return value.map((item) => replaceFiles(item, resolveClip));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, child]): [string, unknown][] => {
    if (key === "snapshot_path") return [[key, null]];
    if (key !== "clip_path" || child === null) return [[key, replaceFiles(child, resolveClip)]];
    const { path, reason } = typeof child === "string" ? resolveClip(child) : remoteFile;
    return Object.entries({ clip_path: path, ...(reason && { clip_unavailable: reason }) });
  });
  return Object.fromEntries(entries);
}

const replaceLines = (text: string, resolveClip: (name: string) => LocalClip): string =>
  text.replace(/^(Clip|Snapshot): (.*)$/gm, (line, kind: string, name: string) => {
    if (kind === "Clip" && /^(withheld|none \(.*\))$/.test(name)) return line;
    const { path, reason } = kind === "Clip" ? resolveClip(name) : remoteFile;
    return `${kind}: ${path ?? `unavailable (${reason})`}`;
  });

function replaceFileReferences<Payload extends object>(
  payload: Payload,
  resolveClip: (name: string) => LocalClip,
): Payload {
  const copy = replaceFiles(payload, resolveClip) as Payload & { text?: unknown };
  return typeof copy.text === "string" ? { ...copy, text: replaceLines(copy.text, resolveClip) } : copy;
}

async function fetchClip(
  { connection, home }: ClipClient,
  name: string,
  deadline: number,
  signal: AbortSignal,
): Promise<LocalClip> {
  const [, artifact = "", thread = ""] = /^clax-clip:(\w+)\/(\w+)$/.exec(name) ?? [];
  if (!isArtifactId(artifact) || !isUlid(thread)) return remoteFile;
  try {
    const timeoutSignal = AbortSignal.timeout(Math.max(deadline - Date.now(), 0));
    const options = {
      start: "none",
      signal: AbortSignal.any([signal, timeoutSignal]),
      timeoutMs: fetchTimeoutMs,
    } as const;
    const { bytes, headers } = await connection
      .request("GET", `/api/artifacts/${artifact}/threads/${thread}/clip`, options)
      .catch((error: unknown) => (timeoutSignal.aborted ? throwClaxError("timeout", "") : Promise.reject(error)));
    if (!headers["content-type"]?.startsWith("image/png") || !isPng(bytes)) return { path: null, reason: "not a PNG" };
    if (bytes.length > maxContentBytes.clip) return { path: null, reason: "over 5 MiB" };
    const path = join(home.clips, `${artifact}-${thread}.png`);
    writePrivateFile(path, bytes);
    return { path };
  } catch (error) {
    // The error code comes from the remote server, so only its letters are kept.
    return { path: null, reason: String(toClaxError(error, "not saved").body.code).replace(/[^a-z]+/g, " ") };
  }
}

/** Downloads the clips in `payload` to the cache. The returned copy references no other local file. */
export async function downloadClips<Payload extends object>(
  client: ClipClient,
  payload: Payload,
  signal: AbortSignal,
): Promise<Payload> {
  const clips = new Map<string, LocalClip>();
  replaceFileReferences(payload, (name) => clips.set(name, remoteFile) && remoteFile);
  const deadline = Date.now() + fetchTimeoutMs;
  const names = clips.keys();
  const runWorker = async (): Promise<void> => {
    for (const name of names) clips.set(name, await fetchClip(client, name, deadline, signal));
  };
  await Promise.all(Array.from({ length: fetchConcurrency }, runWorker));
  return replaceFileReferences(payload, (name) => clips.get(name) ?? remoteFile);
}
