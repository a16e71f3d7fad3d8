import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeDirectoryAtomically } from "../base/atomic-write.ts";
import { hashSha256 } from "../base/hash.ts";
import { resolveUserPath } from "../config/locations.ts";
import type { Workspace } from "../plan/workspace.ts";
import { updateGeneratedFile, writeToCache } from "./generated-file.ts";
import type { Reporter } from "./reporter.ts";

export type CommandFile = [relativePath: string, text: string];

/**
 * Returns the paths that make Pi list `files` as commands: one directory in the cache `cacheName`, or none. Pi's time is
 * quadratic in the number of paths that it is given. Reports a failure.
 */
export function prepareCommandDirectory(
  cacheName: string,
  files: CommandFile[],
  { workspace, reporter }: { workspace: Workspace; reporter: Reporter },
): string[] {
  if (files.length === 0) return [];
  const directory = resolveUserPath(
    workspace.config,
    "cache",
    cacheName,
    hashSha256(JSON.stringify(files)).slice(0, 16),
  );
  const paths = reporter.tryRead(directory, () => {
    // Repairs the files individually, because another Pi may be reading the directory.
    if (existsSync(directory)) for (const [path, text] of files) updateGeneratedFile(join(directory, path), text);
    else writeToCache(directory, () => writeDirectoryAtomically(directory, files));
    return [directory];
  });
  return paths ?? [];
}
