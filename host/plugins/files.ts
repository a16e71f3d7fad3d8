import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { type Matcher, pathMatcher } from "../base/globs.ts";
import { type Boundary, confinePath, isInside } from "../base/paths.ts";
import { listFiles, type WalkOptions } from "../base/walk.ts";

/** Splits a `file` into its fixed directory and its glob, which is empty when it names one file. */
export function splitGlob(pattern: string): { base: string; glob: string } {
  const { prefix, base, glob } = picomatch.scan(pattern.replaceAll("\\", "/"), { noparen: true });
  return { base: prefix + base, glob };
}

/** Resolves `pattern` against `directory` to one file, or to a directory and a glob relative to it. */
export function locateFiles(directory: string, pattern: string): { path: string; glob: string } {
  const { base, glob } = splitGlob(pattern);
  return { path: resolve(directory, base), glob };
}

/** Most plugins use the same few globs, and compiling one takes longer than matching it. */
const matchers = new Map<string, Matcher>();

/** Returns the files that `glob` matches under `directory`, relative to it. */
export function matchFiles(
  directory: string,
  glob: string,
  boundary: Boundary,
  onDirectory?: WalkOptions["onDirectory"],
): string[] {
  if (!existsSync(directory)) return [];
  const files = listFiles(confinePath(directory, boundary), {
    depth: glob.includes("**") ? undefined : glob.split("/").length - 1,
    skip: [".git", "node_modules"],
    follow: (target) => boundary === undefined || isInside(boundary, target),
    onDirectory,
  });
  return files.filter(matchers.getOrInsertComputed(glob, () => pathMatcher([glob], { ignoreCase: true })));
}

export const hasDirectoryEntry = (directory: string, name: string): boolean => existsSync(join(directory, name));

/** Resolves a path from a manifest, which a Windows user may have written with backslashes. */
export const resolveManifestPath = (directory: string, path: string): string =>
  resolve(directory, path.replaceAll("\\", "/"));
