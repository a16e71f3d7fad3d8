import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const pruneIntervalMs = 1000;
const terminateTimeoutMs = 500;
const pollIntervalMs = 20;

/**
 * Terminates what the `bash` tool has left running when this Pi exits. Each of its shells leads a process group, which
 * is no longer in this process's tree once the shell has exited.
 */
export function terminateShellGroupsOnExit(pi: ExtensionAPI): void {
  if (process.platform === "win32") return;
  const inputs = new Map<string, { command?: unknown }>();
  const groups = new Set<number>();
  /** Forgets an empty group, whose id the system may reuse. Returns whether a group remains. */
  function signalGroups(signal: NodeJS.Signals | 0): boolean {
    for (const group of groups) {
      try {
        process.kill(-group, signal);
      } catch {
        groups.delete(group);
      }
    }
    return groups.size > 0;
  }

  pi.on("tool_call", ({ toolName, toolCallId, input }) => void (toolName === "bash" && inputs.set(toolCallId, input)));
  pi.on("tool_result", ({ toolCallId }) => void inputs.delete(toolCallId));
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      // The setting `shellCommandPrefix` adds lines before the command.
      const isShell = inputs.values().some(({ command }) => child.spawnargs.at(-1)?.endsWith(String(command)));
      if (isShell && child.pid) groups.add(child.pid);
    });
  });
  setInterval(() => signalGroups(0), pruneIntervalMs).unref();
  pi.on("session_shutdown", async () => {
    const deadline = performance.now() + terminateTimeoutMs;
    signalGroups("SIGTERM");
    while (signalGroups(0) && performance.now() < deadline) await sleep(pollIntervalMs);
  });
  process.once("exit", () => signalGroups("SIGKILL"));
}
