// The Pi extension that gives an agent without a shell a read-only view of Git changes.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { programOnPath, truncateText } from "@cratis/pi";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

interface DiffRequest {
  revisions?: string;
  path?: string;
}

const maxDiffLength = 40_000;
const maxOutputBytes = 256 * 1024 * 1024;

/** Returns the changed files, the patch and, when comparing with the work tree, the untracked files. */
export async function readGitDiff(
  { revisions, path }: DiffRequest,
  cwd: string,
  signal?: AbortSignal,
): Promise<string> {
  const range = revisions?.trim() || "HEAD";
  if (range.startsWith("-")) throw new Error(`"revisions" must be a revision or a range, not the option ${range}.`);
  const git = await programOnPath("git");
  if (!git) throw new Error('"git" was not found; install it, or put it on PATH.');
  async function runGit(...args: string[]): Promise<string> {
    const argv = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", ...args];
    const options = { cwd, signal, maxBuffer: maxOutputBytes, windowsHide: true };
    const { stdout } = await promisify(execFile)(git as string, [...argv, "--", path || "."], options).catch(
      (error: Error & { stderr?: string }) => Promise.reject(error.stderr ? new Error(error.stderr.trim()) : error),
    );
    return stdout;
  }
  // This also fails outside a repository, where `git diff` would compare any two paths.
  const untracked = await runGit("ls-files", "--others", "--exclude-standard");
  // Before the first commit there is no `HEAD`, and `--cached` compares with the empty tree.
  const isUnborn = range === "HEAD" && !(await runGit("rev-parse", "--verify", "HEAD").catch(() => ""));
  const patch = await runGit(
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--relative",
    "--stat=200",
    "-p",
    isUnborn ? "--cached" : range,
  );
  const text = (untracked && !range.includes("..") ? `Untracked files:\n${untracked}\n` : "") + patch;
  if (text.length <= maxDiffLength) return text || "No changes.";
  return `${truncateText(text, maxDiffLength)}\n[Truncated at ${maxDiffLength} of ${text.length} characters. Give a "path".]`;
}

export default function registerGitDiff(pi: ExtensionAPI): void {
  pi.registerTool({
    name: "git_diff",
    label: "git_diff",
    description:
      'Show Git changes. revisions: a range such as "main...HEAD", or a revision to compare with the work tree; by default the uncommitted changes. path: one file or directory.',
    parameters: { type: "object", properties: { revisions: { type: "string" }, path: { type: "string" } } },
    execute: async (_id, request, signal, _onUpdate, { cwd }) => ({
      content: [{ type: "text", text: await readGitDiff(request as DiffRequest, cwd, signal) }],
      details: undefined,
    }),
  });
}
