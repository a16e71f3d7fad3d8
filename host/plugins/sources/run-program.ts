import { text } from "node:stream/consumers";
import { spawnTree } from "../../process/process-tree.ts";

const timeoutMs = 10 * 60_000;
const maxErrorLines = 6;

export interface DownloadContext {
  /** An empty directory, which is deleted after the download. */
  workDirectory: string;
  signal?: AbortSignal;
}

/** Git sets these for a hook such as `post-checkout`, where they would point our commands at the user's repository. */
const repositoryVariables = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/i;

/** Runs `program` in the work directory and returns its standard output. Throws with its error output if it fails. */
export async function runProgram(program: string, args: string[], context: DownloadContext): Promise<string> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([timeout, ...(context.signal ? [context.signal] : [])]);
  const inherited = Object.entries(process.env).filter(([name]) => !repositoryVariables.test(name));
  // The process has no terminal, so a prompt for credentials could not be answered.
  const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0" };
  const child = await spawnTree(program, args, { cwd: context.workDirectory, env, signal });
  child.stdin.end();
  const [stdout, stderr, { code }] = await Promise.all([text(child.stdout), text(child.stderr), child.ended]);
  context.signal?.throwIfAborted();
  if (timeout.aborted) throw new Error(`${program} did not finish within ${timeoutMs / 60_000} minutes.`);
  if (code === 0) return stdout;
  const lines = stderr
    .split(/\r?\n/)
    .filter((line) => line.trim() && !/^npm (warn|notice)|^npm error\s+at /.test(line));
  throw new Error([`${program} exited with code ${code}:`, ...lines.slice(0, maxErrorLines)].join("\n  "));
}

/** Like `runProgram`, for a command that contacts a server. */
export const runNetworkProgram: typeof runProgram = (program, args, context) =>
  runProgram(program, args, context).catch((error: Error) => {
    context.signal?.throwIfAborted();
    throw new Error(`${error.message}\nCheck the source, your network connection and your ${program} credentials.`);
  });
