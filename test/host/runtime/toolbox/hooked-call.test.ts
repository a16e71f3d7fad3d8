import { expect, test, vi } from "vitest";
import { callWithHooks } from "../../../../host/runtime/toolbox/hooked-call.ts";

test("hooks receive `isError: false` for a result whose `isError` is undefined, as an MCP tool's is", async () => {
  const hooks = { handleCall: vi.fn(), handleResult: vi.fn() };
  const tool = { name: "db_query", run: async () => ({ content: [], isError: undefined }) };
  await callWithHooks(tool, {}, { id: "1" }, hooks);
  expect(hooks.handleResult.mock.calls[0][0].isError).toBe(false);
});
