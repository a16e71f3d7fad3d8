import { join } from "node:path";
import { expect, test } from "vitest";
import { parseRunId, RunRegistry } from "../../../capabilities/subagent/registry.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";

test("a run's id may have the # that rows show", () => {
  expect(["1", "#12", " #3 "].map(parseRunId)).toEqual([1, 12, 3]);
  expect(() => parseRunId("planner")).toThrow('"planner" is not the id of a run');
});

test.each([
  [2, "its transcript is gone"],
  [0, "it ended before its first reply"],
])("a run of %i turns without a transcript is not continued", (turns, cause) => {
  const run = { id: 1, status: "done", usage: { turns }, transcript: join(createTemporaryDirectory(), "run.jsonl") };
  const sessionManager = { getEntries: () => [{ type: "custom", customType: "cratis-subagent-run", data: run }] };
  const sessionSignal = new AbortController().signal;
  const registry = new RunRegistry({ pi: { sessionManager }, sessionSignal, onShutdown: () => {} });
  expect(() => registry.add({ agent: { name: "planner" } }, false, registry.getRun(1))).toThrow(cause);
});

test("a steering message reports the unread messages before it", () => {
  const sessionManager = { getEntries: () => [] };
  const sessionSignal = new AbortController().signal;
  const registry = new RunRegistry({ pi: { sessionManager }, sessionSignal, onShutdown: () => {} });
  registry.runs.set(1, { agent: "planner" });
  registry.active.set(1, { unreadMessages: [] });
  expect([registry.steer(1, "a"), registry.steer(1, "b")]).toEqual([
    "Run 1 (planner) will read the message before its next turn.",
    "Run 1 (planner) will read the message after 1 unread, one in each turn.",
  ]);
});
