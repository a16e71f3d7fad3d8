import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { ProblemError } from "./problems.ts";

const maxBytes = 1024 * 1024;

/** Decodes UTF-8, or UTF-16 with a byte order mark, and makes every line end with LF. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes).replace(/\r\n?/g, "\n");

/** Throws, without reading `file`, if it is too large or is not a regular file (a pipe could block forever). */
export function assertReadable(file: string): void {
  const stats = statSync(file);
  if (!stats.isFile()) {
    throw new ProblemError({
      code: "unreadable-file",
      file,
      cause: "The path is not a regular file.",
      fix: "Replace it with a file.",
    });
  }
  if (stats.size > maxBytes) {
    const cause = `The file has ${stats.size} bytes, and the limit is 1 MiB.`;
    throw new ProblemError({ code: "file-too-large", file, cause, fix: "Make it smaller." });
  }
}

/** Throws if decoding `bytes` would lose characters, as with a Windows code page. */
export function assertUnicode(file: string, bytes: Uint8Array): void {
  const text = decodeText(bytes);
  const offset = text.indexOf(isUtf8(bytes) ? "\0" : "\uFFFD");
  if (offset < 0) return;
  const cause = "The file is neither UTF-8 nor UTF-16 with a byte order mark.";
  throw new ProblemError({
    code: "unreadable-file",
    file,
    line: getLineNumber(text, offset),
    cause,
    fix: "Save it as UTF-8.",
  });
}

/** Reads a UTF-8 or UTF-16 text file of at most 1 MiB, and normalizes its line endings to LF. */
export function readText(file: string): string {
  assertReadable(file);
  return decodeText(readFileSync(file));
}

export const getLineNumber = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** Returns the form in which names are compared: without surrounding spaces, letter case or full-width characters. */
export const normalizeName = (name: string): string => name.normalize("NFKC").trim().toLowerCase();
