import { readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { hashSha256 } from "../base/hash.ts";
import { realPath } from "../base/paths.ts";
import { listFiles } from "../base/walk.ts";
import type { ConsentRequest } from "./request.ts";

/** Returns the stat fields that change whenever a file's content does. */
export const getStatSignature = (stats: Stats | undefined): unknown[] => [
  stats?.ino,
  stats?.size,
  stats?.mtimeMs,
  stats?.ctimeMs,
];

/** The state of the files that a consent request covers. */
export interface Snapshot {
  /** A hash of the stat signatures. As in Git, the content is hashed only if this has changed. */
  fingerprint: string;
  /** The relative path of each file. */
  files: string[];
  /** The hash of each file's content, by relative path. */
  computeHashes(): Record<string, string>;
}

function listSubjectFiles(subject: ConsentRequest["subject"]): { directory: string; files: string[] } {
  if ("value" in subject) return { directory: "", files: [] };
  if ("file" in subject) return { directory: dirname(subject.file), files: [basename(subject.file)] };
  return { directory: subject.directory, files: listFiles(subject.directory, { skip: [".git"], follow: () => false }) };
}

function readSnapshot(subject: ConsentRequest["subject"]): Snapshot {
  const { directory, files } = listSubjectFiles(subject);
  const entries = files.map((name) => {
    const path = directory + sep + name;
    return { name, path, stats: statSync(path, { throwIfNoEntry: false }) };
  });
  const signatures = entries.map(({ name, stats }) => [name, ...getStatSignature(stats)]);
  return {
    fingerprint: hashSha256(JSON.stringify(signatures)),
    files,
    computeHashes: () =>
      Object.fromEntries(
        // An entry that is not a file is a directory link or a dangling link: hash its target path.
        entries.map(({ name, path, stats }) => [
          name,
          hashSha256(stats?.isFile() ? readFileSync(path) : realPath(path)),
        ]),
      ),
  };
}

/** Lists the files of a pinned directory only on demand, so that checking its consent costs a start nothing. */
export function takeSnapshot(subject: ConsentRequest["subject"]): Snapshot {
  if (!("directory" in subject && subject.isPinned)) return readSnapshot(subject);
  return {
    fingerprint: hashSha256(subject.directory),
    get files() {
      return listSubjectFiles(subject).files;
    },
    computeHashes: () => readSnapshot(subject).computeHashes(),
  };
}
