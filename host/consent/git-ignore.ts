import { spawnSync } from "node:child_process";
import { nearestWith } from "../base/paths.ts";
import { findProgram } from "../process/find-program.ts";

const gitTimeoutMs = 10_000;

/** Returns the paths that Git prints, or `undefined` if it fails. */
function listGitPaths(directory: string, args: string[], input: string[] = []): Set<string> | undefined {
  const git = findProgram("git", process.env);
  if (!git) return undefined;
  // `core.fsmonitor` names a program, which a repository's own Git configuration could otherwise run.
  const { status, stdout } = spawnSync(git, ["-c", "core.fsmonitor=false", ...args, "-z"], {
    cwd: directory,
    input: input.map((name) => `./${name}`).join("\0"),
    encoding: "utf8",
    timeout: gitTimeoutMs,
    maxBuffer: Number.POSITIVE_INFINITY,
    windowsHide: true,
  });
  return status === 0 ? new Set(stdout.split("\0").map((name) => name.replace(/^\.\//, ""))) : undefined;
}

/** Whether each of `names` in `directory` is untracked and ignored. The files need not exist. */
export function areAllIgnored(directory: string, names: string[]): boolean {
  if (names.length === 0) return true;
  const ignored = listGitPaths(directory, ["check-ignore", "--stdin"], names);
  return names.every((name) => ignored?.has(name));
}

export function areAllUntracked(directory: string, names: string[]): boolean {
  if (names.length === 0 || !nearestWith(".git", directory)) return true;
  const tracked = listGitPaths(directory, ["ls-files", "--cached"]);
  return tracked !== undefined && !names.some((name) => tracked.has(name));
}
