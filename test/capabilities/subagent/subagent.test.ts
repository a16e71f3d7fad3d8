import { readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { expectCleanInterruptions } from "../../support/interruptions.ts";
import { nonTerminatingScript } from "../../support/non-terminating-script.ts";
import { expectExited } from "../../support/processes.ts";
import { createTestProject, describeOnPiVersions, getToolNames, resolveRepositoryPath } from "../../support/project.ts";
import { createAgentFile, createDelegationScript, getTask, getToolResults } from "./support.ts";

const callSubagent = (args: object = {}) => call("subagent", args);
const createOptionsFile = (values: object) => ({
  ".cratis/ai.json": { capabilities: { "subagent/subagent": values } },
});

/** An extension that prevents a child without tools from exiting. */
const blockingExtension = `import { writeFileSync } from "node:fs";
  export default (pi) => pi.on("session_shutdown", () => {
    if (pi.getActiveTools().length > 0) return;
    writeFileSync("pid", String(process.pid));
    process.on("SIGTERM", () => process.exit(1));
    return new Promise(() => setInterval(() => {}, 1000));
  });`;

describeOnPiVersions("subagent", (project) => {
  test("children get their prompt, tools, guards and guidance, also through -e, and need not exit to answer", async () => {
    const testProject = project(
      { "Orders/PlaceOrder.cs": "namespace Orders;\n", "block-exit.mjs": blockingExtension },
      { settings: { packages: [] } },
    );
    const agents = {
      "agents/scribe.md": createAgentFile("tools: Read, Write, cratis_quality_gate, WebFetch", "You are the scribe."),
      "agents/surfer.md": createAgentFile("name: Web Surfer\ntools: WebFetch, WebSearch"),
    };
    testProject.write(agents, testProject.agentDir);
    const hugeTask = `@file /cratis trust --flag ${"é".repeat(300_000)}`;
    const chain = [
      { agent: "scribe", task: hugeTask },
      { agent: "web-surfer", task: "Check: {previous}" },
    ];
    const script = createDelegationScript([callSubagent({ chain })], (task, request) => {
      if (task !== hugeTask) return "Checked.";
      if (getToolResults(request).length > 0) return "It costs $& and\u2028more.";
      return [call("read", { path: "Orders/PlaceOrder.cs" }), call("write", { path: ".env", content: "A=1" })];
    });
    const pi = await testProject.run({ script, args: ["-e", resolveRepositoryPath("."), "-e", "block-exit.mjs"] });

    const [parent, scribe, secondScribeRequest, surfer] = pi.requests;
    expect(JSON.stringify(parent.tools.find(({ name }) => name === "subagent")).length).toBeLessThan(1200);
    expect(scribe.system).toContain("You are the scribe.");
    expect(getToolNames(scribe).sort()).toEqual(["cratis_quality_gate", "read", "write"]);
    const [read, write] = getToolResults(secondScribeRequest);
    expect(read).toMatch(/namespace Orders;.*csharp/is);
    expect(write).toMatch(/write-guard/);
    expect(() => testProject.read(".env")).toThrow(/ENOENT/);
    expect(getTask(surfer)).toBe("Check: It costs $& and\u2028more.");
    expect(surfer.tools).toEqual([]);
    const results = [
      { agent: "scribe", status: "done", usage: { turns: 2, input: 20, output: 10 } },
      { status: "done" },
    ];
    expect(pi.results).toMatchObject([{ text: "Checked.", isError: false, details: { mode: "chain", results } }]);
    const progress = pi.events.flatMap(({ partialResult }) => partialResult?.content[0].text ?? []).join("\n");
    expect(progress).toMatch(/scribe: running · 1 turn · ↑10 ↓5 · write .*\n#2 Web Surfer: waiting/);
    expect(pi.stderr).toMatch(/^.*"scribe" runs without.*: WebFetch\.\n.*: WebFetch, WebSearch\.\n$/);
    await expectExited(Number(testProject.read("pid")));
  });

  test("leaves no process, however it is interrupted", async () => {
    const testProject = project({ "non-terminating.cjs": nonTerminatingScript });
    const nonTerminatingCall = call("bash", { command: `"${process.execPath}" non-terminating.cjs` });
    const delegate = callSubagent({ agent: "spec-writer", task: "Work." });
    await expectCleanInterruptions(testProject, (request) => (getTask(request) ? nonTerminatingCall : delegate));
  });
});

test("lists the agents, and rejects an invalid call before any child starts", async () => {
  const testProject = createTestProject({ ".pi/agents/own.md": createAgentFile("description: Ours.") });
  const step = { agent: "planner", task: "Plan." };
  const calls = [
    callSubagent({ agent: "", tasks: [] }),
    callSubagent({ agent: "own", task: "Go.", confirmProjectAgents: false, agentScope: "project" }),
    callSubagent({ chain: [step, { agent: "nobody", task: "Go." }] }),
    callSubagent({ ...step, tasks: [step] }),
    callSubagent({ agent: "planner" }),
    callSubagent({ ...step, cwd: "missing" }),
    callSubagent({ tasks: Array(9).fill(step) }),
  ];
  const { results, requests } = await testProject.run({ script: [calls] });
  const [list, ...errors] = results;
  expect(list.text).toMatch(/^Agents:\n.*- code-reviewer: Reviews/s);
  expect(list.text).not.toContain("Ours.");
  expect(errors).toMatchObject(
    [
      /Unknown agent "own"/,
      /Unknown agent "nobody".*planner/s,
      /only one of/,
      /"task" is missing/,
      /"cwd" is not a directory/,
      /8/,
    ].map((cause) => ({
      isError: true,
      text: expect.stringMatching(cause),
    })),
  );
  expect(requests).toHaveLength(2);
});

test("a project's agent replaces a packaged one with consent, and stops running when its file changes", async () => {
  const testProject = createTestProject({ ".pi/agents/planner.md": createAgentFile("tools: read", "Plan our way.") });
  await testProject.cli("trust");
  const plan = callSubagent({ agent: "planner", task: "Plan." });
  const pi = await testProject.start({
    script: createDelegationScript([plan, plan], () => {
      testProject.write({ ".pi/agents/planner.md": createAgentFile("tools: read", "Plan another way.") });
      return "Planned.";
    }),
  });
  await pi.prompt();
  expect(pi.requests[1].system).toContain("Plan our way.");
  expect(pi.results.map(({ text }) => text)).toEqual(["Planned.", expect.stringContaining("has changed since")]);
  // Three replies to the parent and one to the child, of 15 tokens each.
  expect((await pi.send({ type: "get_session_stats" })).tokens.total).toBe(60);
  expect(await pi.command("/subagents list")).toMatch(/^#1 planner: done.*\n#2 planner: failed$/);
  expect(await pi.command("/subagents stop 1")).toContain("already ended");
  expect(await pi.command("/subagents steer 1 Use tabs.")).toContain("Ask the model to continue it");
  expect(await pi.command("/subagents open 3")).toContain("No agent run has the id 3");
});

test("the user steers and stops background agents, the model is told of each stop, and old transcripts are deleted", async () => {
  const testProject = createTestProject();
  const transcripts = join(testProject.agentDir, "cratis", "subagents");
  for (const ageDays of [29, 31]) {
    const time = new Date(Date.now() - ageDays * 86_400_000);
    testProject.write({ [`age-${ageDays}/run.jsonl`]: "" }, transcripts);
    utimesSync(join(transcripts, `age-${ageDays}`), time, time);
  }
  const [started, steered, received] = [Promise.withResolvers(), Promise.withResolvers(), Promise.withResolvers()];
  const parentTurns = [["Plan.", "Hang."].map((task) => callSubagent({ agent: "planner", task, background: true }))];
  const pi = await testProject.start({
    script: (request) => {
      if (!getTask(request)) return parentTurns.shift() ?? "Waiting.";
      if (getTask(request) === "Hang.") return new Promise(() => {});
      started.resolve();
      if (!request.messages.at(-1).text.includes("Don't rename.")) return steered.promise.then(() => "Planned.");
      received.resolve();
      return new Promise(() => {});
    },
  });
  await pi.prompt();
  await started.promise;

  await pi.command("/subagents stop #2");
  await pi.waitFor(({ type, message }) => type === "message_end" && String(message.content).includes("user cancelled"));
  expect(pi.events.filter(({ type }) => type === "agent_start")).toHaveLength(1);

  const draft = `Don't rename. Keep  "a b" and 'c'.`;
  pi.onDialog = ({ prefill }) => prefill;
  expect(await pi.command(`/subagents steer 1 ${draft}`)).toContain("will read the message");
  expect(pi.events.findLast(({ method }) => method === "editor").prefill).toBe(draft);
  steered.resolve();
  await received.promise;
  await pi.command("/cratis mcp add shop -- node server.mjs --verbose");
  await pi.prompt();

  expect(pi.requests.at(-1).messages.at(-2).text).toContain("reloaded or ended: #1 planner.");
  expect(pi.requests.at(-1).messages.at(-3).text).toContain("The user cancelled the task.");
  expect(readdirSync(transcripts).filter((name) => name.startsWith("age-"))).toEqual(["age-29"]);
  expect(JSON.parse(testProject.read(".cratis/capabilities/shop/manifest.json")).capabilities).toEqual([
    { kind: "mcp-server", id: "shop", command: "node", args: ["server.mjs", "--verbose"] },
  ]);
});

test("parallel tasks run four at a time and fail independently; a chain stops at a failure; nesting is limited", async () => {
  const testProject = createTestProject({ ...createOptionsFile({ maxDepth: 1 }), "sub/file": "" });
  const agents = {
    "agents/any.md": createAgentFile("name: any"),
    "agents/lost.md": createAgentFile("name: lost"),
  };
  testProject.write(agents, testProject.agentDir);
  const tasks = ["refuse", "long", "nest", "where", "fifth"].map((task) => ({ agent: "any", task, cwd: "sub" }));
  const chain = ["lost", "any"].map((agent) => ({ agent, task: "refuse" }));
  const startedTasks = new Set<string>();
  const fourStarted = Promise.withResolvers<void>();
  const script = createDelegationScript([callSubagent({ tasks }), callSubagent({ chain })], async (task, request) => {
    if (startedTasks.add(task).size === 4) fourStarted.resolve();
    await fourStarted.promise;
    if (task === "refuse") throw new Error("no capacity");
    if (task === "long") return "x".repeat(60_000);
    if (task === "fifth") return "Last.";
    const tool = task === "nest" ? callSubagent({ agent: "any", task: "deeper" }) : call("bash", { command: "pwd" });
    return getToolResults(request)[0] ?? tool;
  });
  const pi = await testProject.run({ script });

  const [parallel, stopped] = pi.results;
  expect([...startedTasks].slice(4)).toEqual(["fifth"]);
  const progress = pi.events.flatMap(({ partialResult }) => partialResult?.content[0].text ?? []);
  expect(Math.max(...progress.map((text) => text.split("running").length - 1))).toBe(4);
  expect(parallel.isError).toBe(false);
  expect(parallel.text).toMatch(
    /^4 of 5 tasks succeeded.*no capacity.*Truncated at.*"maxDepth" \(1\).*project\/sub.*Last\.$/s,
  );
  const answerFile = /The full answer is in (.*)\]/.exec(parallel.text)[1];
  expect(readFileSync(answerFile, "utf8")).toHaveLength(60_000);
  rmSync(answerFile);
  expect(stopped).toMatchObject({ isError: true, text: expect.stringMatching(/step 1 of 2.*no capacity/s) });
});

test("an agent is terminated at its timeout", async () => {
  const script = createDelegationScript(
    [callSubagent({ agent: "planner", task: "Think." })],
    () => new Promise(() => {}),
  );
  const { results } = await createTestProject(createOptionsFile({ timeoutSeconds: 1 })).run({ script });
  expect(results).toMatchObject([{ isError: true, text: expect.stringContaining("timed out after 1 s") }]);
});

test("a child does not trust a project that its parent does not", async () => {
  const testProject = createTestProject({ ".pi/SYSTEM.md": "Project prompt." });
  const script = createDelegationScript([callSubagent({ agent: "planner", task: "Plan." })], () => "Planned.");
  const { requests } = await testProject.run({ script, args: ["--no-approve"] });
  expect(getTask(requests[1])).toBe("Plan.");
  expect(requests[1].system).not.toContain("Project prompt.");
});
