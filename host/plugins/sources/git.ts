import { join } from "node:path";
import { type DownloadContext, runNetworkProgram, runProgram } from "./run-program.ts";
import type { GitSource } from "./specifier.ts";

export interface ResolvedRef {
  commit: string;
  isTag: boolean;
}

/** Disables the user's hooks, and makes the files the same on every platform. */
function getGitOptions({ workDirectory }: DownloadContext): string[] {
  const settings = [
    `core.hooksPath=${join(workDirectory, "no-hooks")}`,
    "core.fsmonitor=false",
    "core.autocrlf=false",
    "core.eol=lf",
    "core.longpaths=true",
    "maintenance.auto=false",
  ];
  return [`--git-dir=${join(workDirectory, "git")}`, ...settings.flatMap((setting) => ["-c", setting])];
}

const runGit = (context: DownloadContext, ...args: string[]): Promise<string> =>
  runProgram("git", [...getGitOptions(context), ...args], context);

const runRemoteGit = (context: DownloadContext, ...args: string[]): Promise<string> =>
  runNetworkProgram("git", [...getGitOptions(context), ...args], context);

/** Returns the commit that the source's ref names now. As in Git, a tag takes precedence over a branch. */
export async function resolveGitRef(source: GitSource, context: DownloadContext): Promise<ResolvedRef> {
  const { url, ref = "HEAD" } = source;
  if (source.commit || /^[0-9a-f]{40}$/i.test(ref)) return { commit: source.commit ?? ref.toLowerCase(), isTag: false };
  const lines = (await runRemoteGit(context, "ls-remote", "--", url, ref, `${ref}^{}`)).split(/\r?\n/);
  const commits = new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
  for (const name of [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`]) {
    const commit = commits.get(name);
    if (commit) return { commit, isTag: name.startsWith("refs/tags/") };
  }
  if (/^[0-9a-f]{7,}$/i.test(ref)) return { commit: ref.toLowerCase(), isTag: false };
  throw new Error(`The repository has no tag or branch "${ref}". Correct the ref.`);
}

/** Writes the files of `commit`, which may be abbreviated, to `directory`. Returns the full commit. */
export async function downloadGitCommit(
  { url }: GitSource,
  commit: string,
  directory: string,
  context: DownloadContext,
): Promise<string> {
  await runGit(context, "init", "--quiet", "--bare", "--template=");
  const fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
  // A static server has no shallow fetch, and some servers refuse a commit that is not the tip of a ref.
  await runRemoteGit(context, ...fetch, "--depth=1", "--", url, commit).catch(() =>
    runRemoteGit(
      context,
      ...fetch,
      "--",
      url,
      "+refs/heads/*:refs/remotes/origin/*",
      "+refs/tags/*:refs/remotes/tags/*",
    ),
  );
  const fullCommit = (await runGit(context, "rev-parse", "--verify", `${commit}^{commit}`).catch(() => "")).trim();
  context.signal?.throwIfAborted();
  if (!fullCommit.startsWith(commit))
    throw new Error(`The repository has no commit ${commit}. If its history was rewritten, run \`update\`.`);
  await runGit(
    context,
    `--work-tree=${directory}`,
    "read-tree",
    "--reset",
    "-u",
    "--no-recurse-submodules",
    fullCommit,
  );
  return fullCommit;
}
