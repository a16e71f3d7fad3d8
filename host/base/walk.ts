import { readdirSync, statSync } from "node:fs";
import { sep } from "node:path";
import { realPath } from "./paths.ts";
import { ProblemError } from "./problems.ts";

const maxFiles = 50_000;

export interface WalkOptions {
  /** How many levels of directories to enter. */
  depth?: number;
  skip: readonly string[];
  /** Whether to enter a linked directory, given its real path. A link that is not entered is listed like a file. */
  follow(target: string): boolean;
  /** Called with each directory that is read. */
  onDirectory?(directory: string): void;
}

/** Returns the files under `directory`, sorted, as relative paths with forward slashes. */
export function listFiles(
  directory: string,
  { depth = Number.POSITIVE_INFINITY, skip, follow, onDirectory }: WalkOptions,
): string[] {
  const files: string[] = [];
  const visitedTargets = new Set<string>();
  const mayEnterLink = (link: string): boolean => {
    const target = realPath(link);
    if (visitedTargets.has(target) || !follow(target)) return false;
    visitedTargets.add(target);
    return statSync(target, { throwIfNoEntry: false })?.isDirectory() ?? false;
  };
  const visitDirectory = (directory: string, prefix: string, remainingDepth: number): void => {
    onDirectory?.(directory);
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      if (skip.includes(entry.name)) continue;
      const path = directory + sep + entry.name;
      if (!entry.isDirectory() && !(entry.isSymbolicLink() && mayEnterLink(path))) files.push(prefix + entry.name);
      else if (remainingDepth > 0) visitDirectory(path, `${prefix}${entry.name}/`, remainingDepth - 1);
      if (files.length > maxFiles) {
        const cause = `The directory contains more than ${maxFiles} files.`;
        throw new ProblemError({
          code: "file-too-large",
          file: directory,
          cause,
          fix: "Give the plugin its own directory.",
        });
      }
    }
  };
  visitDirectory(directory, "", depth);
  return files.sort();
}
