import { hash } from "node:crypto";
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { realPath, spawnTree } from "@cratis/pi";

/** The state of a work tree. */
export interface Snapshot {
  head: string;
  takenAtMs: number;
  /** Each file that differs from `head`, or is untracked and not ignored, with its digest if it was hashed. */
  changed: Map<string, string | undefined>;
}

/** With a digest, a file that a build rewrites with the same content counts as unchanged. Others go by change time. */
const maxDigestCount = 2000;
const maxDigestBytes = 2 ** 20;
const filesPerYield = 2000;
/** Compilers and linters write these caches beside the source, and templates often do not ignore them. */
const cacheFilePattern = /\.(tsbuildinfo|eslintcache)$/;

/** The number of fields before the path in a `git status --porcelain=v2` entry, by entry type. */
const fieldCountBeforePath: Record<string, number> = { "1": 8, u: 10, "?": 1 };

async function runGit(args: string[], cwd: string, signal: AbortSignal): Promise<string> {
  const { stdin, stdout, stderr, ended } = await spawnTree("git", ["--no-optional-locks", ...args], { cwd, signal });
  stdin.end();
  const [output, errors, { code }] = await Promise.all([text(stdout), text(stderr), ended]);
  if (code !== 0)
    throw new Error(
      `The quality gate needs Git to list changes, but "git ${args[0]}" failed in ${cwd}: ${errors.trim()}`,
    );
  return output;
}

export const findRepositoryRoot = async (cwd: string, signal: AbortSignal): Promise<string> =>
  realPath((await runGit(["rev-parse", "--show-toplevel"], cwd, signal)).replace(/\n$/, ""));

/** Lists the files that are tracked, or untracked and not ignored. */
export const listFiles = async (root: string, signal: AbortSignal): Promise<string[]> =>
  (await runGit(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], root, signal))
    .split("\0")
    .slice(0, -1);

/** Lists the files that the commits since the merge base of `base` and `HEAD` changed. */
export async function listCommittedChanges(root: string, base: string, signal: AbortSignal): Promise<string[]> {
  const args = ["diff", "--name-only", "-z", "--no-renames", "--end-of-options", `${base}...HEAD`, "--"];
  return (await runGit(args, root, signal)).split("\0").slice(0, -1);
}

function getLinkStats(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    // A file has replaced one of the path's directories.
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

function computeDigest(path: string): string | undefined {
  const stats = getLinkStats(path);
  if (!stats || stats.isDirectory()) return "no file";
  return stats.isFile() && stats.size <= maxDigestBytes ? hash("sha1", readFileSync(path)) : undefined;
}

/** Throws if the work tree has an unmerged file or a modified submodule, whose changes cannot be determined. */
export async function takeSnapshot(root: string, signal: AbortSignal): Promise<Snapshot> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  const entries = (await runGit(["status", ...flags], root, signal)).split("\0");
  const changed = new Map<string, string | undefined>();
  for (const entry of entries) {
    const fields = entry.split(" ");
    const [kind = "", , submodule = ""] = fields;
    if (!(kind in fieldCountBeforePath)) continue;
    const path = fields.slice(fieldCountBeforePath[kind]).join(" ");
    if (kind === "u") throw new Error(`${path} is unmerged. Resolve the conflict and stage it.`);
    if (kind === "1" && /^S.*[MU]/.test(submodule)) {
      throw new Error(
        `The submodule ${path} has changes, which the quality gate cannot inspect. Commit or discard them.`,
      );
    }
    changed.set(path, changed.size < maxDigestCount ? computeDigest(join(root, path)) : undefined);
  }
  return { head: entries.find((entry) => entry.startsWith("# branch.oid")) ?? "", takenAtMs: Date.now(), changed };
}

/** Returns the paths that differ between `before` and `after`, and "HEAD" if the commit differs. */
export async function diffSnapshots(root: string, before: Snapshot, after: Snapshot): Promise<string[]> {
  const hasChanged = (path: string): boolean => {
    if (before.changed.has(path) !== after.changed.has(path)) return true;
    const [first, second] = [before.changed.get(path), after.changed.get(path)];
    return first && second ? first !== second : (getLinkStats(join(root, path))?.ctimeMs ?? 0) > before.takenAtMs;
  };
  const files = before.head === after.head ? [] : ["HEAD"];
  for (const [index, path] of [...new Set([...before.changed.keys(), ...after.changed.keys()])].entries()) {
    if (!cacheFilePattern.test(path) && hasChanged(path)) files.push(path);
    if (index % filesPerYield === 0) await setImmediate();
  }
  return files;
}
