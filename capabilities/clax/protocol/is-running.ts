/** Returns whether a process with `pid`, an unvalidated value, exists. EPERM means that it belongs to another user. */
export function isRunning(pid: unknown): boolean {
  try {
    return typeof pid === "number" && pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
