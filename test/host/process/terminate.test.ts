import { execFile, spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { killWindowsTree, terminateProcessGroups } from "../../../host/process/terminate.ts";
import { stubPlatform } from "../../support/platform.ts";

// The mock has no synchronous functions, so a call that would block the event loop throws.
vi.mock("node:child_process", () => ({ execFile: vi.fn(), spawn: vi.fn() }));

test("killWindowsTree waits for taskkill without blocking the event loop", async () => {
  const taskkill = new EventEmitter();
  vi.mocked(spawn).mockReturnValue(taskkill);
  const killed = killWindowsTree(1234).then(() => "killed");
  expect(await Promise.race([killed, nextTurn("pending")])).toBe("pending");
  taskkill.emit("exit", 0);
  expect(await killed).toBe("killed");
  expect(spawn).toHaveBeenCalledWith(
    expect.stringMatching(/taskkill\.exe$/),
    ["/F", "/T", "/PID", "1234"],
    expect.anything(),
  );
});

test("on macOS, terminateProcessGroups finds descendant groups with an asynchronous ps", async () => {
  stubPlatform("darwin");
  using kill = vi.spyOn(process, "kill").mockReturnValue(true);
  const tables = [" 10 S 1 10\n 11 S 10 11\n 12 Z 10 12\n 20 S 1 20\n", " 20 S 1 20\n"];
  vi.mocked(execFile).mockImplementation((_file, _args, callback) =>
    setImmediate(callback, null, { stdout: tables.shift() }),
  );
  await terminateProcessGroups(10);
  expect(kill.mock.calls).toEqual([
    [-10, 0],
    [-10, "SIGTERM"],
    [-11, "SIGTERM"],
  ]);
});
