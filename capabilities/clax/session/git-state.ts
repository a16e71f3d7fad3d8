import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { promisify } from "node:util";
import { programOnPath } from "@cratis/pi";
import { mebibyte } from "../protocol/limits.ts";
import { findRepository, type Repository } from "./repository.ts";

const captureTimeoutMs = 300;

type GitRunner = (...args: string[]) => Promise<Buffer>;

/** Captures the working tree's state, which a Clax daemon records with each change, within `captureTimeoutMs`. */
export async function captureGitState(cwd: string): Promise<object> {
  const repository = findRepository(cwd);
  if (!repository) return { git_capture: "not-a-repo" };
  const program = await programOnPath("git");
  if (!program) return { git_capture: "unavailable" };
  const signal = AbortSignal.timeout(captureTimeoutMs);
  const options = { cwd, signal, encoding: "buffer", maxBuffer: 64 * mebibyte, windowsHide: true } as const;
  const runGit: GitRunner = async (...args) =>
    (await promisify(execFile)(program, ["--no-optional-locks", "-c", "core.fsmonitor=false", ...args], options))
      .stdout;
  return readGitState(repository, runGit).catch(() => ({ git_capture: signal.aborted ? "timeout" : "unavailable" }));
}

async function readGitState({ root, branch }: Repository, runGit: GitRunner): Promise<object> {
  const [status, remotes, diff] = await Promise.all([
    runGit("status", "--porcelain=v2", "--branch", "--no-ahead-behind").then(String),
    runGit("remote", "--verbose").then(String),
    runGit("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--binary", "HEAD", "--").catch(() => undefined),
  ]);
  const dirty = /^[^#\n]/m.test(status);
  const [, remote, url] = /^(origin)\t(\S+)/m.exec(remotes) ?? /^(\S+)\t(\S+)/.exec(remotes) ?? [];
  return {
    repo_root: root,
    remote,
    remote_url: url?.replace(/^(\w[\w+.-]*:\/\/)?[^/]*@/, "$1").replace(/[?#].*/, ""),
    branch,
    head: /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1],
    dirty,
    ...(dirty &&
      (diff ? { diff_sha256: `sha256:${hash("sha256", diff)}`, diff_bytes: diff.length } : { diff_unavailable: true })),
    untracked: status.match(/^\? /gm)?.length ?? 0,
    captured_at: new Date().toISOString(),
  };
}
