import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { writeAtomically } from "../../base/atomic-write.ts";
import { hashSha256 } from "../../base/hash.ts";
import { ignoreErrors } from "../../base/problems.ts";

// A cache file whose blocks are read individually. It starts with a table of 32-bit offsets: one for the start of each
// block, and one for the end of the last. A block is a checksum followed by its text.

const offsetBytes = 4;
const checksumChars = 16;

/** Covers `key` and `index`, so that one comparison detects a stale, misplaced or corrupt block. */
const computeChecksum = (key: string, index: number, text: string): string =>
  hashSha256(`${key} ${index} ${text}`).slice(0, checksumChars);

/** Never throws: without the file, the next start is only slower. */
export function writeBlocks(file: string, key: string, texts: string[]): void {
  const blocks = texts.map((text, index) => Buffer.from(computeChecksum(key, index, text) + text));
  const table = Buffer.alloc((blocks.length + 1) * offsetBytes);
  let offset = table.length;
  table.writeUInt32LE(offset);
  for (const [index, block] of blocks.entries()) {
    offset += block.length;
    table.writeUInt32LE(offset, (index + 1) * offsetBytes);
  }
  ignoreErrors(() => writeAtomically(file, Buffer.concat([table, ...blocks]), 0o600));
}

/** Returns the texts at `indexes`, or `undefined` if `file` is unreadable, is corrupt or has another `key`. */
export function readBlocks(file: string, key: string, indexes: number[]): string[] | undefined {
  const descriptor = ignoreErrors(() => openSync(file, "r"));
  if (descriptor === undefined) return undefined;
  const texts = ignoreErrors(() => {
    const { size } = fstatSync(descriptor);
    const readRange = (start: number, end: number): Buffer => {
      const bytes = Buffer.alloc(Math.min(end, size) - start);
      readSync(descriptor, bytes, 0, bytes.length, start);
      return bytes;
    };
    return indexes.map((index) => {
      const offsets = readRange(index * offsetBytes, (index + 2) * offsetBytes);
      const block = readRange(offsets.readUInt32LE(0), offsets.readUInt32LE(offsetBytes)).toString();
      const text = block.slice(checksumChars);
      if (!block.startsWith(computeChecksum(key, index, text)))
        throw new Error(`Block ${index} of ${file} is invalid.`);
      return text;
    });
  });
  closeSync(descriptor);
  return texts;
}
