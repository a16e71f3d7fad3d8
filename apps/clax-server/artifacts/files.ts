import { getMimeType, mimes } from "hono/utils/mime";
import * as v from "valibot";
import { maxContentBytes } from "../../../capabilities/clax/protocol/limits.ts";
import { quoteText } from "../../../capabilities/clax/protocol/text.ts";
import { throwHttpError } from "../http/errors.ts";
import { objectSchema, parseInput } from "../schemas.ts";
import { createStoredFile, type StoredFile } from "../storage/blobs.ts";
import { hasControlCharacters } from "../text.ts";

export const indexPath = "index.html";
const maxPathBytes = 512;
const mediaTypes = { ...mimes, md: "text/markdown", mov: "video/quicktime", wav: "audio/wav" };

/** New content by path. `null` removes the file. */
export type FileChanges = Map<string, StoredFile | null>;

export const filesSchema = v.optional(objectSchema, {});

const fileEntrySchema = v.nullable(
  v.strictObject({
    content: v.string(),
    encoding: v.nullish(v.picklist(["utf8", "base64"])),
    // Validated strictly because it is sent as a response header.
    content_type: v.nullish(
      v.pipe(v.string(), v.maxLength(255), v.regex(/^[\w.+-]+\/[\w.+-]+( *;[ -~]*)?$/, "Expected a media type")),
    ),
  }),
);

export const normalizeMediaType = (contentType: string): string => contentType.replace(/;.*/, "").trim().toLowerCase();

export const isTextType = (contentType: string): boolean => /^text\/|javascript|json|xml/i.test(contentType);

export const inferMediaType = (path: string): string =>
  normalizeMediaType(getMimeType(path, mediaTypes) ?? "application/octet-stream");

export function decodeFiles(files: Record<string, unknown>): FileChanges {
  const changes: FileChanges = new Map();
  for (const [path, value] of Object.entries(files)) {
    checkPath(path);
    const entry = parseInput(fileEntrySchema, value, "invalid_json", `files.${path}`);
    const bytes =
      entry && (entry.encoding === "base64" ? decodeBase64(path, entry.content) : Buffer.from(entry.content));
    if (bytes && bytes.length > maxContentBytes.file)
      throwHttpError(400, "file_too_large", `${quoteText(path)} has ${bytes.length} bytes; the limit is 16 MiB.`);
    changes.set(path, bytes && createStoredFile(bytes, entry?.content_type ?? inferMediaType(path)));
  }
  return changes;
}

export function computeTotalSize(files: Iterable<{ size: number } | null>): number {
  return Array.from(files).reduce((total, file) => total + (file?.size ?? 0), 0);
}

/** Rejects paths that would collide on a file system, where the Clax daemon stores a version's files. */
export function checkPathConflicts(paths: string[]): void {
  const foldCase = (path: string): string => path.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const foldedPaths = new Set<string>();
  for (const path of paths) {
    if (foldedPaths.has(foldCase(path))) throwInvalidPath(path, "differs from another path only in letter case");
    foldedPaths.add(foldCase(path));
  }
  for (const path of foldedPaths) {
    for (const { index } of path.matchAll(/\//g)) {
      if (foldedPaths.has(path.slice(0, index)))
        throwInvalidPath(path.slice(0, index), "is both a file and a directory");
    }
  }
}

function checkPath(path: string): void {
  const segments = path.split("/");
  if (Buffer.byteLength(path) > maxPathBytes)
    throwInvalidPath(`${path.slice(0, 40)}…`, `exceeds ${maxPathBytes} bytes`);
  if (segments.some((segment) => ["", ".", ".."].includes(segment)))
    throwInvalidPath(path, "must be relative, with no empty, . or .. segment");
  if (path.includes("\\") || hasControlCharacters(path))
    throwInvalidPath(path, "contains a backslash or a control character");
  if (segments[0]?.toLowerCase() === "_clax")
    throwInvalidPath(path, "is under _clax/, which is reserved for the server");
}

function throwInvalidPath(path: string, cause: string): never {
  throwHttpError(400, "invalid_path", `The path ${quoteText(path)} ${cause}.`);
}

function decodeBase64(path: string, content: string): Buffer {
  const text = content.replace(/[\t\n\f\r ]/g, "");
  const bytes = Buffer.from(text, "base64");
  // Buffer.from ignores invalid characters, so a round trip is needed to detect them.
  const canonical = bytes.toString("base64");
  if (canonical !== text.padEnd(Math.ceil(text.length / 4) * 4, "="))
    throwHttpError(400, "invalid_encoding", `${quoteText(path)} is not valid base64.`);
  return bytes;
}
