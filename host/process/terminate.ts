import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ignoreErrors } from "../base/problems.ts";
import { listProcesses, type RunningProcess } from "./process-table.ts";

/** The time between SIGTERM and SIGKILL. */
const terminateTimeoutMs = 3000;
const killTimeoutMs = 1000;
const pollIntervalMs = 20;

/** Returns the `groups` that still have members, and the process groups of their descendants. */
function findGroupsWithDescendants(groups: Set<number>, table: RunningProcess[]): Set<number> {
  const groupByPid = new Map(table.map(({ pid, group }) => [pid, group]));
  const found = new Set([...groupByPid.values()].filter((group) => groups.has(group)));
  // A set's iterator also visits the values that are added during iteration.
  for (const parentGroup of found) {
    for (const { parent, group } of table) if (groupByPid.get(parent) === parentGroup) found.add(group);
  }
  return found;
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // The group has just exited, or now belongs to another user.
  }
}

/** Sends `signal` to each group once, and returns the groups that remain after `timeoutMs`. */
async function signalAndWait(groups: Set<number>, signal: NodeJS.Signals, timeoutMs: number): Promise<Set<number>> {
  const deadline = performance.now() + timeoutMs;
  for (let signalled = new Set<number>(); ; await sleep(pollIntervalMs)) {
    const remaining = findGroupsWithDescendants(new Set([...groups, ...signalled]), await listProcesses());
    for (const group of remaining) if (!signalled.has(group)) signalGroup(group, signal);
    if (remaining.size === 0 || performance.now() > deadline) return remaining;
    signalled = remaining;
  }
}

/**
 * Terminates the process group `leaderPid` and all its descendant groups, after `waitForExit` if it is given. The groups
 * are listed before that, because a leader that exits leaves no link to them. POSIX only.
 */
export async function terminateProcessGroups(leaderPid: number, waitForExit?: () => Promise<unknown>): Promise<void> {
  // Signal 0 only tests for a member, which is much faster than listing the processes.
  if (!ignoreErrors(() => process.kill(-leaderPid, 0))) return;
  const leaderGroup = new Set([leaderPid]);
  const groups = waitForExit ? findGroupsWithDescendants(leaderGroup, await listProcesses()) : leaderGroup;
  await waitForExit?.();
  const remaining = await signalAndWait(groups, "SIGTERM", terminateTimeoutMs);
  if (remaining.size > 0) await signalAndWait(remaining, "SIGKILL", killTimeoutMs);
}

/** Always forces the termination, because Windows cannot ask a console program to exit. */
const getTaskkillCommand = (pid: number): [program: string, args: string[]] => [
  join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe"),
  ["/F", "/T", "/PID", String(pid)],
];

const taskkillOptions = { stdio: "ignore", timeout: terminateTimeoutMs, windowsHide: true } as const;

/** Kills the process `pid` and its descendants. Windows only. */
export async function killWindowsTree(pid: number): Promise<void> {
  await once(spawn(...getTaskkillCommand(pid), taskkillOptions), "exit");
}

/** The blocking form of `killWindowsTree`, for an `exit` handler, which cannot await. */
export function killWindowsTreeSync(pid: number): void {
  spawnSync(...getTaskkillCommand(pid), taskkillOptions);
}
