import { readFile, stat } from "node:fs/promises";
import { mebibyte } from "../protocol/limits.ts";
import { hasPngSignature } from "../protocol/png.ts";
import type { Client } from "../session/client.ts";
import type { ImagePart } from "../session/tool-call.ts";

const pngHeaderBytes = 24;
// An image that a provider rejects would fail every later request. Pi's `read` tool scales larger images down.
const maxImageBytes = mebibyte;
const maxImageSidePixels = 4096;
const maxImageCount = 4;

export const isPng = (bytes: Buffer): boolean => bytes.length >= pngHeaderBytes && hasPngSignature(bytes);

/** Returns the reason why `bytes` cannot be sent to the model as an image, or undefined. */
export function findImageProblem(bytes: Buffer): string | undefined {
  if (!isPng(bytes)) return "the clip is not a PNG";
  if (bytes.length > maxImageBytes) return "the clip exceeds 1 MiB";
  const longestSide = Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20));
  return longestSide > maxImageSidePixels ? `the clip's width or height exceeds ${maxImageSidePixels} px` : undefined;
}

export const createImagePart = (bytes: Buffer): ImagePart => ({
  type: "image",
  mimeType: "image/png",
  data: bytes.toString("base64"),
});

async function readImage(path: string): Promise<ImagePart[]> {
  const file = await stat(path);
  const bytes = file.isFile() && file.size <= maxImageBytes ? await readFile(path) : undefined;
  return bytes && !findImageProblem(bytes) ? [createImagePart(bytes)] : [];
}

/** Reads up to `maxImageCount` clips as images. The model still receives the paths of the others. */
export async function readClipImages(records: { clip_path: string | null }[]): Promise<ImagePart[]> {
  const paths = [...new Set(records.flatMap(({ clip_path }) => clip_path ?? []))].slice(0, maxImageCount);
  return (await Promise.all(paths.map((path) => readImage(path).catch(() => [])))).flat();
}

/** Replaces a remote server's clip references with local paths. Call it before using any `payload` with a clip. */
export async function localizeClips<Payload extends object>(
  client: Pick<Client, "connection" | "home">,
  payload: Payload,
  signal: AbortSignal,
): Promise<Payload> {
  if (client.connection.current?.endpoint.kind !== "remote") return payload;
  return (await import("./remote-clips.ts")).downloadClips(client, payload, signal);
}
