import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { TestProject } from "@cratis/pi/testing";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Starts `command` in a terminal of 80 columns, on a tmux server of its own. Returns a function that runs `tmux`. */
export function startTmux(project: TestProject, command: string[]): (...args: string[]) => string {
  const runTmux = (...args: string[]) =>
    spawnSync("tmux", ["-u", "-S", join(project.home, "tmux"), ...args], {
      cwd: project.root,
      env: project.env,
      encoding: "utf8",
    }).stdout;
  runTmux("new-session", "-d", "-x", "80", "-y", "150", ...command);
  return runTmux;
}
