import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { ignoreErrors, ProblemError } from "./problems.ts";

const maxLinks = 40;

export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, homedir);

/** Returns `path` relative to `directory`, with forward slashes. */
export function relativePath(directory: string, path: string): string {
  // Fast path: most paths are normalized descendants, and a start with many plugins makes thousands of calls.
  const isNormalizedDescendant =
    path.startsWith(directory + sep) && !/[\\/](\.{0,2})([\\/]|$)/.test(path.slice(directory.length));
  return (isNormalizedDescendant ? path.slice(directory.length + 1) : relative(directory, path)).replaceAll(sep, "/");
}

export function isInside(directory: string, path: string): boolean {
  const relativeToDirectory = relativePath(directory, path);
  return relativeToDirectory !== ".." && !relativeToDirectory.startsWith("../") && !isAbsolute(relativeToDirectory);
}

/** Yields `directory` and its ancestors, nearest first, up to `stopDirectory` or the root. */
function* listAncestors(directory: string, stopDirectory?: string): Generator<string> {
  yield directory;
  if (directory !== stopDirectory && dirname(directory) !== directory)
    yield* listAncestors(dirname(directory), stopDirectory);
}

/** Returns the nearest directory at or above `directory` that contains `name`. */
export function nearestWith(name: string, directory: string, stopDirectory?: string): string | undefined {
  return listAncestors(directory, stopDirectory).find((candidate) => existsSync(join(candidate, name)));
}

const readLinkTarget = (path: string): string | undefined =>
  ignoreErrors(() => (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined));

/** Returns the shortest prefix of `path` that does not exist. Searches from the root, so depth adds no cost. */
export function findFirstMissingPath(path: string): string {
  if (existsSync(dirname(path))) return path;
  let end = path.indexOf(sep, parse(path).root.length);
  while (end > 0 && existsSync(path.slice(0, end))) end = path.indexOf(sep, end + 1);
  return end > 0 ? path.slice(0, end) : path;
}

/** Returns `path` with symbolic links resolved, even if `path` or a link's target does not exist yet. */
export function realPath(path: string, linksLeft = maxLinks): string {
  if (existsSync(path)) return realpathSync.native(path);
  const missing = findFirstMissingPath(path);
  if (!existsSync(dirname(missing))) return path;
  const [directory, rest] = [realpathSync.native(dirname(missing)), path.slice(missing.length)];
  const target = linksLeft > 0 ? readLinkTarget(missing) : undefined;
  if (target === undefined) return join(directory, basename(missing), rest);
  return realPath(join(resolve(directory, target), rest), linksLeft - 1);
}

/** The directory that must contain a file, or `undefined` for no restriction. */
export type Boundary = string | undefined;

/** Returns the real path of `file`. Throws if `..` or a symbolic link resolves to outside `boundary`. */
export function confinePath(file: string, boundary: Boundary): string {
  const resolvedPath = realPath(file);
  if (boundary === undefined || isInside(boundary, resolvedPath)) return resolvedPath;
  throw new ProblemError({
    code: "outside-repository",
    file,
    cause: `The path resolves to outside the repository ${boundary}.`,
    fix: "Move it into the repository, or list its plugin in your personal ai.json with `add --user`.",
  });
}
