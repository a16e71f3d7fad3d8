import { existsSync, lstatSync } from "node:fs";
import { join, resolve, win32 } from "node:path";
import { isInside, isRecord, nearestWith, readJson, realPath } from "@cratis/pi";

/**
 * Reads the current Screenplay settings from `ai.json`. The Cratis CLI reads that file itself, so it uses these values.
 */
export function readSelection(projectRoot: string): { root: unknown; fingerprint: string } {
  const file = join(projectRoot, ".cratis", "ai.json");
  // As in the host, the last of several keys that differ only in case wins.
  const getMember = (object: unknown, key: string): unknown =>
    Object.entries(isRecord(object) ? object : {}).findLast(([name]) => name.toLowerCase() === key)?.[1];
  const json = existsSync(file) ? readJson(file).value : {};
  const server = getMember(getMember(json, "mcpservers"), "screenplay");
  const root = getMember(server, "root") ?? undefined;
  const isDisabled = getMember(server, "enabled") === false;
  return {
    root,
    fingerprint: JSON.stringify([getMember(json, "profiles"), getMember(json, "languages"), root, isDisabled]),
  };
}

/** Returns whether `path` is outside the project, or in another Git worktree that is checked out inside it. */
export function isOutsideProject(projectRoot: string, path: string): boolean {
  const [root, directory] = [realPath(projectRoot), realPath(resolve(projectRoot, path))];
  return !isInside(root, directory) || (nearestWith(".git", directory, root) ?? root) !== root;
}

/**
 * Returns why `root` is not a valid model directory, or undefined. Both slash styles are separators on every platform.
 */
export function validateModelRoot(projectRoot: string, root: string): string | undefined {
  const segments = root.split(/[\\/]/).filter((segment) => segment !== "" && segment !== ".");
  if (win32.parse(root).root !== "") return "is not a relative path";
  if (segments.length === 0 || segments.includes("..")) return "is not a directory inside the project";
  let path = projectRoot;
  for (const segment of segments) {
    path = join(path, segment);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return "does not exist";
    if (stats.isSymbolicLink()) return "passes through a symbolic link";
    if (!stats.isDirectory()) return "is not a directory";
  }
  return undefined;
}
