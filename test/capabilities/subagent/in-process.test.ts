import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { promptUntilBusy } from "../../support/interruptions.ts";
import { nonTerminatingScript } from "../../support/non-terminating-script.ts";
import { expectExited } from "../../support/processes.ts";
import { createPluginFiles, createTestProject, getToolNames } from "../../support/project.ts";
import { createAgentFile, createDelegationScript, getTask, getToolResults } from "./support.ts";

const createReadHook = (script: string) => ({
  kind: "hook",
  id: "on-read",
  event: "tool_call",
  match: { tools: ["read"] },
  command: process.execPath,
  args: [`\${pluginRoot}/${script}`],
});

const recordParent = `const { CRATIS_SUBAGENT_DEPTH: depth, CRATIS_SUBAGENT_NAME: name } = process.env;
  require("node:fs").writeFileSync("caller.json", JSON.stringify({ pid: process.ppid, depth, name }));`;

test("an agent with only file tools runs in Pi's process, with the requests of a child process", async () => {
  const testProject = createTestProject({
    ".cratis/ai.json": { profiles: ["cratis/application/csharp"], capabilities: { unknown: true } },
    ".pi/APPEND_SYSTEM.md": "Appended text.",
    "AGENTS.md": "Context file.",
    "Orders/PlaceOrder.cs": "namespace Orders;\n",
    ...createPluginFiles("acme", [createReadHook("record.cjs")], { "record.cjs": recordParent }),
  });
  const frontMatter = "tools: read, write, ls, git_diff\nmaxTurns: 2";
  testProject.write({ "agents/scribe.md": createAgentFile(frontMatter, "You are the scribe.") }, testProject.agentDir);
  await testProject.cli("trust");
  const pi = await testProject.start({
    args: ["--exclude-tools", "ls", "--tools", "subagent"],
    script: (request) => {
      const isCalled = request.messages.at(-1).role === "tool";
      if (!getTask(request)) return isCalled ? "Done." : call("subagent", { agent: "scribe", task: "Write." });
      if (getToolResults(request).length > 0) return "Written.";
      return [call("read", { path: "Orders/PlaceOrder.cs" }), call("write", { path: ".env", content: "A=1" })];
    },
  });
  async function delegate() {
    const startIndex = pi.requests.length;
    await pi.prompt();
    const requests = pi.requests.slice(startIndex).filter(getTask);
    return { ...JSON.parse(testProject.read("caller.json")), requests: requests.map(({ at, ...request }) => request) };
  }

  const { pid, ...inProcess } = await delegate();
  expect(pid).toBe(pi.child.pid);
  expect(inProcess).toMatchObject({ depth: "1", name: "scribe" });
  const [first, last] = inProcess.requests;
  expect(getToolNames(first)).toEqual(["read", "write", "git_diff"]);
  for (const text of ["Appended text.", "Context file.", "You are the scribe."]) expect(first.system).toContain(text);
  expect(getToolResults(last)).toEqual([expect.stringMatching(/csharp/i), expect.stringContaining("write-guard")]);
  expect(pi.stderr).toBe("");

  const extension = join(testProject.agentDir, "extensions", "other.js");
  testProject.write({ "extensions/other.js": "export default () => {};" }, testProject.agentDir);
  const { pid: childPid, ...inChildProcess } = await delegate();
  expect(childPid).not.toBe(pi.child.pid);
  expect(inProcess).toEqual(inChildProcess);

  rmSync(extension);
  const module = `import { writeFileSync } from "node:fs";
    export default () => writeFileSync("depth", process.env.CRATIS_SUBAGENT_DEPTH);`;
  const moduleHook = { kind: "hook", id: "depth", event: "tool_call", match: { tools: ["read"] }, module: "depth.ts" };
  testProject.write(createPluginFiles("module", [moduleHook], { "depth.ts": module }));
  await testProject.cli("trust");
  await pi.send({ type: "new_session" });
  await delegate();
  expect(testProject.read("depth")).toBe("1");
});

test("an agent in Pi's process ends with its hooks on an abort, a new session and Pi's exit", async () => {
  const testProject = createTestProject(
    createPluginFiles("acme", [createReadHook("hang.cjs")], { "hang.cjs": nonTerminatingScript }),
  );
  await testProject.cli("trust");
  const pi = await testProject.start({
    script: (request) => {
      if (getTask(request)) return call("read", { path: "file" });
      return request.messages.at(-1).text === "Work." ? call("subagent", { agent: "planner", task: "Read." }) : "Done.";
    },
  });
  const interruptions = [() => pi.send({ type: "abort" }), () => pi.send({ type: "new_session" }), () => pi.close()];
  for (const [index, interrupt] of interruptions.entries()) {
    const pids = await promptUntilBusy(testProject, pi);
    await interrupt();
    await expectExited(...pids);
    expect(pi.requests.filter(getTask)).toHaveLength(index + 1);
  }
  expect(pi.results[0].text).toContain("The task was cancelled.");
  expect(pi.stderr).toBe("");
});

test("either kind of agent reports its hooks' failures, and omits what the user's flags exclude", async () => {
  const hook = { kind: "hook", protocol: "claude-code" };
  const hooks = [
    { ...hook, id: "broken", event: "tool_call", claude: { matcher: "Read" }, command: "echo hook-broke >&2; exit 1" },
    {
      ...{ ...hook, id: "check", event: "agent_before_settle", claude: { event: "SubagentStop" }, maxContinuations: 1 },
      command: "echo tests-fail >&2; exit 2",
    },
  ];
  const testProject = createTestProject({ "AGENTS.md": "Context file.", ...createPluginFiles("acme", hooks) });
  const agents = {
    "agents/reader.md": createAgentFile("tools: read"),
    "agents/runner.md": createAgentFile("tools: read, bash"),
  };
  testProject.write(agents, testProject.agentDir);
  await testProject.cli("trust");
  const calls = ["reader", "runner"].map((agent) => call("subagent", { agent, task: "Read." }));
  const script = createDelegationScript(calls, (_task, request) =>
    getToolResults(request).length > 0 ? "All done." : call("read", { path: "missing" }),
  );

  const { results, requests, stderr } = await testProject.run({ script, args: ["-nc", "--no-skills"] });

  for (const [index, agent] of ["reader", "runner"].entries()) {
    expect(results[index].text).toMatch(
      /^All done.\n\[Error: acme\/check is unresolved after 1 continuation: tests-fail/,
    );
    expect(stderr).toMatch(new RegExp(`Agent "${agent}": .*hook-broke`));
  }
  for (const { system } of requests) expect(system).not.toMatch(/Context file|Skills are instructions/);
});

test.skipIf(process.platform === "win32")("an agent in Pi's process does not open a pipe", async () => {
  const testProject = createTestProject();
  execFileSync("mkfifo", [testProject.path("pipe")]);
  const script = createDelegationScript(
    [call("subagent", { agent: "planner", task: "Read." })],
    (_task, request) => getToolResults(request)[0] ?? call("read", { path: "pipe" }),
  );
  const { results } = await testProject.run({ script });
  expect(results[0].text).toBe("pipe is neither a regular file nor a directory.");
});
