import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { ignoreErrors } from "../base/problems.ts";

export interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
}

export const psArguments = ["-A", "-o", "pid=,state=,ppid=,pgid="];

/** Parses rows that start with `pid state parent group`. Omits zombies, which a container without init never reaps. */
export const parseProcessTable = (rows: string[]): RunningProcess[] =>
  rows.flatMap((row) => {
    const [pid, state, parent, group] = row.trim().split(/\s+/, 4);
    return !state || state.startsWith("Z") ? [] : { pid: Number(pid), parent: Number(parent), group: Number(group) };
  });

function readProcRow(pid: string): string {
  const stat = ignoreErrors(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  // The process name, in parentheses, may contain any character.
  return stat ? pid + stat.slice(stat.lastIndexOf(")") + 1) : "";
}

/** Reads `/proc`, because minimal containers have no `ps`. It is in memory, so the reads do not wait for a disk. */
export const listLinuxProcesses = (): RunningProcess[] =>
  parseProcessTable(
    readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name))
      .map(readProcRow),
  );

/** Returns the running processes. POSIX only. */
export async function listProcesses(): Promise<RunningProcess[]> {
  if (process.platform === "linux") return listLinuxProcesses();
  const { stdout } = await promisify(execFile)("/bin/ps", psArguments);
  return parseProcessTable(stdout.split("\n"));
}
