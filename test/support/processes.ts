import { execFileSync } from "node:child_process";
import { vi } from "vitest";
import { listLinuxProcesses, parseProcessTable, psArguments } from "../../host/process/process-table.ts";

const waitOptions = { timeout: 30_000, interval: 25 };

const listProcessesSync = () =>
  process.platform === "linux"
    ? listLinuxProcesses()
    : parseProcessTable(execFileSync("/bin/ps", psArguments, { encoding: "utf8" }).split("\n"));

/** Whether a process has ended. One that only waits to be collected has. */
export function hasExited(pid: number): boolean {
  if (!(pid > 1)) throw new Error(`${pid} is not the id of a process that a test started.`);
  if (process.platform !== "win32") return !listProcessesSync().some((running) => running.pid === pid);
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

/** Waits until all of `pids` have ended. Those that do not are killed, and fail the test. */
export async function expectExited(...pids: number[]): Promise<void> {
  await vi.waitUntil(() => pids.every(hasExited), waitOptions).catch(() => undefined);
  const orphans = pids.filter((pid) => !hasExited(pid));
  for (const pid of orphans) process.kill(pid, "SIGKILL");
  if (orphans.length > 0) throw new Error(`Still running: ${orphans.join(", ")} (of ${pids.join(", ")}).`);
}

/** The running children of a process, their children, and so on. Empty on Windows. */
export function listDescendants(pid: number): number[] {
  const table = process.platform === "win32" ? [] : listProcessesSync();
  const below = (ancestor: number): number[] =>
    table.filter(({ parent }) => parent === ancestor).flatMap((child) => [child.pid, ...below(child.pid)]);
  return below(pid);
}
