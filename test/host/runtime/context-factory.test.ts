import { expect, test, vi } from "vitest";
import { createTestRuntime } from "./support.ts";

test("state is created once, with the session's signal and progress instead of the first call's", async () => {
  const { runtime, workspace, messages } = await createTestRuntime(
    [{ kind: "service", id: "sync", module: "./sync.ts" }],
    {
      "sync.ts": "",
    },
  );
  const planned = workspace.getCapability("acme/sync");
  const createState = vi.fn((context) => context);

  const state = runtime.contexts.create(planned, { progress: () => {} }, AbortSignal.abort()).state(createState);
  state.progress("Syncing");

  expect(runtime.contexts.create(planned, {}).state(createState)).toBe(state);
  expect(createState).toHaveBeenCalledOnce();
  expect(messages).toEqual(["Syncing"]);
  expect(state.signal.aborted).toBe(false);
  await runtime.close();
  expect(state.signal.aborted).toBe(true);
});
