import { isUtf8 } from "node:buffer";
import { decodeText } from "@cratis/pi";
import type { Arguments } from "../manifest.types.ts";
import { readLocalFile, resolveLocalFile } from "../session/local-files.ts";
import { throwInvalidArgs } from "../transport/errors.ts";
import { checkSize, type SizeLimit } from "../transport/size-limits.ts";

type FileArguments = Pick<Arguments["publish"], "html" | "file_path" | "files">;
type FileEntry = NonNullable<NonNullable<FileArguments["files"]>[string]>;

export interface WireFile {
  content: string;
  encoding: "utf8" | "base64";
  content_type?: string;
}

export const indexFileName = "index.html";

const textFilePattern = /\.(html?|css|m?js|json|svg|md|txt|csv|xml|map)$/i;

function encodeFile(path: string, bytes: Buffer): WireFile {
  if (textFilePattern.test(path) && isUtf8(bytes)) return { content: bytes.toString(), encoding: "utf8" };
  // Windows PowerShell writes UTF-16, into which Clax cannot inject its script.
  const isUtf16Html = /\.html?$/i.test(path) && ["fffe", "feff"].includes(bytes.toString("hex", 0, 2));
  if (isUtf16Html) return { content: decodeText(bytes), encoding: "utf8" };
  return { content: bytes.toString("base64"), encoding: "base64" };
}

async function encodeEntry(name: string, entry: FileEntry, cwd: string, limit: SizeLimit): Promise<WireFile> {
  const { path, content, encoding, content_type } = entry;
  if (content !== undefined && path === undefined) return { content, encoding: encoding ?? "utf8", content_type };
  if (content !== undefined || path === undefined) throwInvalidArgs(`Give ${name} exactly one of path and content.`);
  if (encoding) throwInvalidArgs(`${name} has a path, and encoding goes only with content.`);
  const file = await resolveLocalFile(path, cwd, limit);
  return { ...encodeFile(file.path, await readLocalFile(file)), content_type };
}

/** Encodes the page and its other files for a request. A null entry removes the file. */
export async function encodeFiles(
  { html, file_path, files = {} }: FileArguments,
  cwd: string,
  limits: { perFile: SizeLimit; total: SizeLimit },
): Promise<Record<string, WireFile | null>> {
  if (html !== undefined && file_path !== undefined) throwInvalidArgs("Give html or file_path, not both.");
  if (Object.hasOwn(files, indexFileName))
    throwInvalidArgs(`Give ${indexFileName} as html or file_path, not in files.`);
  const hasPage = html !== undefined || file_path !== undefined;
  const entries = Object.entries({ ...(hasPage && { [indexFileName]: { content: html, path: file_path } }), ...files });
  const encodedFiles = new Map<string, WireFile | null>();
  let totalBytes = 0;
  for (const [name, entry] of entries) {
    const file = entry && (await encodeEntry(name, entry, cwd, limits.perFile));
    const size = file ? Buffer.byteLength(file.content, file.encoding) : 0;
    totalBytes += size;
    checkSize(name, size, limits.perFile);
    checkSize("The page with its files", totalBytes, limits.total);
    encodedFiles.set(name, file);
  }
  return Object.fromEntries(encodedFiles);
}
