import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { withTimeout } from "../base/timeout.ts";
import { killWindowsTree, terminateProcessGroups } from "./terminate.ts";
import { startWatchdog } from "./watchdog.ts";

export interface SpawnOptions {
  cwd?: string;
  /** The whole environment; Pi's own by default. */
  env?: NodeJS.ProcessEnv;
  /** Terminates the tree when it is aborted. */
  signal?: AbortSignal;
  /** Saves a short program the watchdog's start. If Pi is killed within this time, the tree keeps running. */
  watchdogDelayMs?: number;
  /** Lets background processes outlive a program that exits by itself. */
  keepsDescendants?: boolean;
}

export interface Exit {
  /** Null after a signal. */
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A process and its descendants. Read both outputs: a process blocks while its pipe is full. */
export interface ProcessTree {
  readonly pid: number;
  /** Writes after the process has exited are ignored. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves with the exit status once all descendants have exited and the outputs are closed. Never rejects. */
  readonly ended: Promise<Exit>;
  /** Sends the tree SIGTERM, and SIGKILL 3 s later; on Windows it runs `taskkill`. Returns `ended`. */
  end(): Promise<Exit>;
  /** Waits up to `exitTimeoutMs` for the program to exit, and then acts as `end`. */
  endAfter(exitTimeoutMs: number): Promise<Exit>;
}

/** How long to keep reading if a process that left the tree, such as a daemon, keeps the pipes open. */
const drainTimeoutMs = 1000;

/** Returns a stream of `pipe`'s data that ends normally even if `pipe` is destroyed. */
function relayOutput(pipe: Readable): Readable {
  const output = pipe.pipe(new PassThrough(), { end: false });
  pipe.on("error", () => undefined).once("close", () => output.end());
  return output;
}

function superviseProcess(child: ChildProcessWithoutNullStreams, options: SpawnOptions): ProcessTree {
  const { signal, watchdogDelayMs, keepsDescendants } = options;
  const { stdin, stdout, stderr } = child;
  const pid = child.pid as number;
  let stopWatchdog = watchdogDelayMs ? undefined : startWatchdog(pid);
  const watchdogTimer = setTimeout(() => {
    stopWatchdog ??= startWatchdog(pid);
  }, watchdogDelayMs);
  // On Windows cross-spawn detects a missing command after the spawn, and then emits "error" instead of "exit".
  const exited = once(child, "exit").catch(() => undefined);
  const closed = new Promise((resolve) => child.once("close", resolve));
  let termination: Promise<void> | undefined;

  async function terminateTree(exitTimeoutMs: number): Promise<void> {
    const waitForExit =
      exitTimeoutMs > 0 ? () => withTimeout("Exit", exitTimeoutMs, () => exited).catch(() => undefined) : undefined;
    if (process.platform !== "win32") return terminateProcessGroups(pid, waitForExit);
    await waitForExit?.();
    if (child.exitCode === null) await killWindowsTree(pid);
  }

  function endAfter(exitTimeoutMs: number): Promise<Exit> {
    termination ??= terminateTree(exitTimeoutMs).catch(() => void child.kill("SIGKILL"));
    return ended;
  }
  const end = (): Promise<Exit> => endAfter(0);

  const ended = exited.then(async (): Promise<Exit> => {
    if (!keepsDescendants) void end();
    await termination;
    clearTimeout(watchdogTimer);
    stopWatchdog?.();
    signal?.removeEventListener("abort", end);
    const drainTimer = setTimeout(() => {
      for (const output of [stdout, stderr]) output.destroy();
    }, drainTimeoutMs);
    await closed;
    clearTimeout(drainTimer);
    return { code: child.exitCode, signal: child.signalCode };
  });

  stdin.on("error", () => undefined);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) void end();
  return { pid, stdin, stdout: relayOutput(stdout), stderr: relayOutput(stderr), ended, end, endAfter };
}

/** Resolves the program `name` on `PATH`, ignoring the working directory. */
export const programOnPath = async (name: string, env: NodeJS.ProcessEnv = process.env): Promise<string | undefined> =>
  (await import("./find-program.ts")).findProgram(name, env);

async function resolveProgram(command: string, env: NodeJS.ProcessEnv): Promise<string> {
  if (process.platform !== "win32" || /[\\/]/.test(command)) return command;
  const file = await programOnPath(command, env);
  if (!file) throw (await import("./start-error.ts")).createNotFoundError(command);
  return file;
}

/**
 * Starts `command` without a shell, and rejects if that fails (`code` is "ENOENT" for a missing program). A bare name
 * is resolved on `PATH` only, on Windows too. The whole tree is terminated when the program exits, when `signal` is
 * aborted, or when Pi exits for any reason.
 */
export async function spawnTree(command: string, args: string[], options: SpawnOptions = {}): Promise<ProcessTree> {
  const { cwd, env = process.env, signal } = options;
  const { spawn } = await import("cross-spawn");
  const program = await resolveProgram(command, env);
  signal?.throwIfAborted();
  const child = spawn(program, args, { cwd, env, detached: process.platform !== "win32", windowsHide: true });
  await once(child, "spawn").catch(async (error: NodeJS.ErrnoException) => {
    throw await (await import("./start-error.ts")).explainStartError(error, command, options);
  });
  return superviseProcess(child as ChildProcessWithoutNullStreams, options);
}
