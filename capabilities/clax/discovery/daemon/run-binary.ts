import { spawn } from "node:child_process";
import { once } from "node:events";
import { waitUntilSettled } from "../../transport/timeouts.ts";

interface RunOptions {
  timeoutMs: number;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

const maxOutputLength = 16_000;
const versionTimeoutMs = 5_000;
/** A daemon that the binary spawns may keep the pipes open indefinitely. */
const drainTimeoutMs = 200;

/** Runs `binary` and returns its standard output. On failure, the error includes its standard error. */
export async function runBinary(
  binary: string,
  args: string[],
  { timeoutMs, env, signal }: RunOptions,
): Promise<string> {
  const child = spawn(binary, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    killSignal: "SIGKILL",
    signal,
  });
  // If the spawn fails, Node's `timeout` option would keep this process alive until it expires.
  const timer = setTimeout(() => child.kill("SIGKILL"), timeoutMs);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] = (output[name] + text).slice(0, maxOutputLength);
    });
  }
  const closed = new Promise((resolve) => child.on("close", resolve));
  try {
    const [code] = await once(child, "exit");
    await waitUntilSettled(drainTimeoutMs, [closed]);
    if (code === 0) return output.stdout;
    const outcome = child.killed
      ? `timed out after ${timeoutMs / 1000} s`
      : `exited with ${code === null ? `signal ${child.signalCode}` : `code ${code}`}`;
    throw new Error(`${[binary, ...args].join(" ")} ${outcome}. ${output.stderr.trim()}`.trim());
  } finally {
    clearTimeout(timer);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

/** Returns the first line of `--version`, such as "clax 0.15.0". Throws if `binary` is not a working Clax. */
export async function readVersionLine(binary: string, signal?: AbortSignal): Promise<string> {
  const [line = ""] = (await runBinary(binary, ["--version"], { timeoutMs: versionTimeoutMs, signal })).split("\n", 1);
  if (!line.startsWith("clax ")) throw new Error('the output of --version does not begin with "clax"');
  return line.trim();
}
