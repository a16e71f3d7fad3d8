import type { RunOptions, TestProject } from "@cratis/pi/testing";
import { expect, onTestFinished, vi } from "vitest";
import { hasTmux, startTmux } from "./tmux.ts";

export { hasTmux };

if (!hasTmux && process.env.CI) throw new Error("tmux was not found on PATH. CI requires it for the terminal test.");

/** Pi prints this heading at the end of its start. Pi 0.73 discards a prompt that is submitted earlier. */
export const startedMarker = "[Extensions]";

/** Starts Pi in a terminal that lasts until the test ends. */
export async function startInTerminal(project: TestProject, pi: string[], script: RunOptions["script"]) {
  const model = await project.serveModel(script);
  const tmux = startTmux(project, pi);
  onTestFinished(() => {
    tmux("kill-server");
    model.close();
  });
  return {
    sendKeys: (...keys: string[]) => tmux("send-keys", ...keys),
    /** Returns the screen's text once it matches all `patterns`. On a timeout, the error shows the screen. */
    waitForScreen: (...patterns: (string | RegExp)[]) =>
      vi.waitFor(
        () => {
          const screen = tmux("capture-pane", "-p");
          for (const pattern of patterns) expect(screen).toMatch(pattern);
          return screen;
        },
        { timeout: 30_000 },
      ),
  };
}
