import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { writeAtomically } from "./atomic-write.ts";
import { ignoreErrors } from "./problems.ts";

// A cache file is one line with a checksum, followed by JSON in ASCII, which decodes and parses faster than UTF-8.

/** Returns the stored value, or `undefined` if `file` is missing, unreadable or corrupt. */
export const readCacheFile = <Value>(file: string): Value | undefined =>
  ignoreErrors(() => {
    const bytes = readFileSync(file);
    const lineEnd = bytes.indexOf("\n");
    const json = bytes.subarray(lineEnd + 1);
    return bytes.toString("utf8", 0, lineEnd) === String(crc32(json)) ? JSON.parse(json.toString()) : undefined;
  });

export const escapeNonAscii = (json: string): string =>
  json.replace(/[\x80-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Never throws: without the file, the next start is only slower. */
export function writeCacheFile(file: string, json: string): void {
  const ascii = escapeNonAscii(json);
  ignoreErrors(() => writeAtomically(file, `${crc32(ascii)}\n${ascii}`, 0o600));
}
