import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { findFirstMissingPath, nearestWith, realPath } from "./paths.ts";
import { ignoreErrors } from "./problems.ts";

/** Returns the path that one of Git's link files contains, or `undefined` if `file` is not such a file. */
const readGitLink = (file: string): string | undefined =>
  ignoreErrors(() => {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    const target = readFileSync(file, "utf8").replace(/^gitdir:/, "");
    return realPath(resolve(dirname(file), target.trim()));
  });

/** Returns the Git directory of the worktree at `root`, and the one that all worktrees of its repository share. */
export function findGitDirectories(root: string): { gitDirectory: string; commonDirectory: string } {
  const gitDirectory = readGitLink(join(root, ".git")) ?? join(root, ".git");
  return { gitDirectory, commonDirectory: readGitLink(join(gitDirectory, "commondir")) ?? gitDirectory };
}

/**
 * Returns the roots of the other worktrees of the repository at `root`, the main one first, without starting Git. A link
 * counts only if it goes both ways, so that an unpacked archive cannot pose as a worktree of a trusted repository.
 */
function listOtherWorktrees(root: string): string[] {
  const { commonDirectory } = findGitDirectories(root);
  const parent = join(commonDirectory, "worktrees");
  const linkedRoots = (ignoreErrors(() => readdirSync(parent)) ?? []).flatMap((name) => {
    const gitFile = readGitLink(join(parent, name, "gitdir"));
    return gitFile && readGitLink(gitFile) === join(parent, name) ? dirname(gitFile) : [];
  });
  const roots = [...(basename(commonDirectory) === ".git" ? [dirname(commonDirectory)] : []), ...linkedRoots];
  return roots.includes(root) ? roots.filter((other) => other !== root) : [];
}

/** Returns the directories that correspond to `directory` in the other Git worktrees of its repository. */
export function listWorktreeCounterparts(directory: string): string[] {
  const root = nearestWith(".git", directory);
  return root ? listOtherWorktrees(root).map((other) => join(other, relative(root, directory))) : [];
}

/** Returns the directory that corresponds to `directory` in the worktree of `file`, if that is another worktree. */
export function findWorktreeCounterpart(directory: string, file: string): string | undefined {
  const [root, fileRoot] = [nearestWith(".git", directory), nearestWith(".git", dirname(findFirstMissingPath(file)))];
  if (!root || !fileRoot || root === fileRoot) return undefined;
  return findGitDirectories(root).commonDirectory === findGitDirectories(fileRoot).commonDirectory
    ? join(fileRoot, relative(root, directory))
    : undefined;
}
