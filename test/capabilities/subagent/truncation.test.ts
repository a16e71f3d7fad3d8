import { PassThrough, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { expect, test, vi } from "vitest";
import { listAgents } from "../../../capabilities/subagent/agents.ts";
import { spawnChild } from "../../../capabilities/subagent/child-process.ts";
import { launchAgent } from "../../../capabilities/subagent/launch.ts";
import { formatReport } from "../../../capabilities/subagent/report.ts";
import { runJob } from "../../../capabilities/subagent/run.ts";
import { maxTextChars } from "../../../host/base/size-limit.ts";
import { spawnTree } from "../../../host/process/process-tree.ts";

vi.mock("../../../capabilities/subagent/launch.ts");
vi.mock("../../../host/process/process-tree.ts");

const job = { agent: { name: "planner" } };
/** The odd prefix puts every even offset inside a surrogate pair. */
const emojiText = `x${"😀".repeat(30_000)}`;

test("a long answer is truncated between surrogate pairs", () => {
  const report = formatReport("single", [{ status: "done", output: emojiText }]);
  expect(report.split("\n")[0]).toBe(emojiText.slice(0, 29_999));
});

test("a report of long answers stays within the host's size limit, which would cut off the last ones", () => {
  const run = { id: 1, agent: "planner", status: "done", output: emojiText, usage: { turns: 0 } };
  expect(formatReport("parallel", Array(8).fill(run)).length).toBeLessThanOrEqual(maxTextChars);
});

test("a long description is truncated between surrogate pairs", () => {
  const list = listAgents([{ name: "planner", description: emojiText }]);
  expect(list).toBe(`Agents:\n- planner: ${emojiText.slice(0, 199)}…`);
});

test("a truncated tool call and standard error contain no lone surrogate", async () => {
  const event = { type: "tool_execution_start", toolName: "bash", args: emojiText };
  const createStream = (text) => Readable.from([Buffer.from(text)], { objectMode: false });
  const [stdin, stdout, stderr] = [
    new PassThrough(),
    createStream(JSON.stringify(event)),
    createStream(`${emojiText}x`),
  ];
  const ended = finished(stderr).then(() => ({ code: 1 }));
  vi.mocked(spawnTree).mockResolvedValue({ stdin, stdout, stderr, ended, end: () => ended });
  const request = { cwd: ".", args: [], prompt: "", directory: { write() {} } };
  vi.mocked(launchAgent).mockResolvedValue({ ...(await spawnChild(request, { pi: {} })), errors: Promise.resolve([]) });
  const run = { usage: { turns: 0 } };
  const active = { run, controller: new AbortController(), unreadMessages: [], recentCalls: [] };
  const activities = [];
  const context = { options: { timeoutSeconds: 60 }, signal: new AbortController().signal };

  await runJob(job, active, context, () => activities.push(run.activity));

  expect(activities).toContain(`bash "${emojiText.slice(0, 73)}`);
  expect(run.error).toMatch(/😀x$/);
  expect(run.error.isWellFormed()).toBe(true);
});
