import { spawn } from "node:child_process";
import { resolvePackagePath } from "../base/package-root.ts";
import { killWindowsTreeSync } from "./terminate.ts";

/**
 * Terminates the tree of `pid` if this process exits first. Returns a function that stops the watchdog.
 *
 * Ctrl+C in `pi -p` and SIGKILL run no exit handler, so a separate process waits on a pipe, which the system closes on
 * any exit. An idle `sh` uses a fraction of the memory of an idle Node.
 */
export function startWatchdog(pid: number): () => void {
  if (process.platform === "win32") {
    const killTree = (): void => killWindowsTreeSync(pid);
    process.once("exit", killTree);
    return () => process.off("exit", killTree);
  }
  const reaper = [process.execPath, resolvePackagePath("dist/reaper.js"), String(pid)];
  const watchdog = spawn("/bin/sh", ["-c", 'read -r _; exec "$@"', "cratis-pi-watchdog", ...reaper], {
    cwd: "/",
    // Makes Pi's standalone build, which is a Bun executable, run a script.
    env: { BUN_BE_BUN: "1" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  watchdog.on("error", () => undefined).unref();
  return () => watchdog.kill("SIGKILL");
}
