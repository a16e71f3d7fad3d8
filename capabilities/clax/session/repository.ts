import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { findGitDirectories, ignoreErrors, nearestWith } from "@cratis/pi";

export interface Repository {
  root: string;
  /** For a worktree, the name of its main repository. */
  repo: string;
  branch?: string;
}

/** Finds the repository that contains `cwd`, without running Git. Clax derives the agent's name from it. */
export function findRepository(cwd: string): Repository | undefined {
  const root = nearestWith(".git", cwd);
  if (!root) return undefined;
  const { gitDirectory, commonDirectory } = findGitDirectories(root);
  // A submodule's Git directory is inside its parent's, and is not named ".git".
  const repo = basename(basename(commonDirectory) === ".git" ? dirname(commonDirectory) : root);
  const head = ignoreErrors(() => readFileSync(join(gitDirectory, "HEAD"), "utf8")) ?? "";
  return { root, repo, branch: /^ref: refs\/heads\/(\S+)/.exec(head)?.[1] };
}
