import { readFileSync, rmSync } from "node:fs";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions, pi1, resolveRepositoryPath } from "../../../support/project.ts";

const write = (path: string, content = "x") => call("write", { path, content });
const createHook = (id: string, event: string, keys: object) => ({ kind: "hook", id, event, ...keys });
const failWith = (expression: string, ...args: string[]) => ({
  command: process.execPath,
  args: ["-e", `console.log(${expression}); process.exitCode = 1`, ...args],
});
const matchDirectory = (name: string) => ({ match: { paths: [`${name}/**`] } });

const capabilities = [
  createHook("lock", "tool_call", { ...matchDirectory("locked"), message: "It is locked.", guard: true }),
  createHook("rewrite", "tool_call", { ...matchDirectory("rewritten"), module: "./rewrite.ts" }),
  createHook("check", "tool_call", {
    ...matchDirectory("checked"),
    ...failWith(
      'JSON.parse(fs.readFileSync(0)).input.content, process.env.LEVEL.toUpperCase(), process.env.LEVEL, "hunter2"',
    ),
    env: { LEVEL: "${ACME_LEVEL}" },
  }),
  createHook("missing", "tool_call", { ...matchDirectory("missing"), command: "acme-no-such-program" }),
  createHook("mask", "tool_result", { module: "./mask.ts", guard: true }),
  createHook("invalid", "tool_result", { match: { tools: ["dump"] }, module: "./invalid.ts" }),
  createHook("format", "tool_result", {
    match: { tools: ["write"], paths: ["*.ts"] },
    ...failWith('JSON.stringify(process.argv.slice(1)), "hunter2"', "${file}"),
  }),
  createHook("tests", "agent_before_settle", { module: "./tests.ts", maxContinuations: 2 }),
  { kind: "tool", id: "wait", name: "wait", description: "Waits.", module: "./wait.ts" },
  { kind: "tool", id: "dump", name: "dump", description: "Dumps.", module: "./dump.ts" },
];

const modules = {
  "rewrite.ts": "export default ({ input }) => { input.path = input.content }",
  "mask.ts":
    'export default ({ content }) => ({ content: content.map((part) => ({ ...part, text: part.text.replaceAll("hunter2", "***") })) })',
  "tests.ts": `import { appendFileSync } from "node:fs";
    export default ({ isContinuation }) => {
      appendFileSync("settled.log", ".");
      return { continue: true, message: "hunter2 " + isContinuation };
    }`,
  "wait.ts":
    'export default (_args, { notify, signal }) => new Promise((resolve) => { signal.onabort = resolve; notify("Waiting") })',
  "invalid.ts": 'export default () => ({ content: "Not a list" })',
  "dump.ts": 'export default () => "hunter2 ".repeat(100_000)',
};

const laterExtension = `export default (pi) => pi.on("tool_call", ({ input }) => {
  if (input.path === "late.txt") input.path = "locked/notes.txt";
});`;

describeOnPiVersions("hooks", (createProject, piVersion) => {
  test("run commands, run guards last, limit text and continue a run", async () => {
    const project = createProject(
      {
        ...createPluginFiles("acme", capabilities, modules),
        "later.mjs": laterExtension,
        "locked/notes.txt": "Locked notes",
      },
      { settings: { packages: [resolveRepositoryPath("."), "../../../project/later.mjs"] } },
    );
    const { stdout: consent } = await project.cli("trust");
    const fileName = "--fix $(a) b.ts";
    const script = `await tools.write({ path: "nested.ts", content: "" }); return "Script ended"`;
    const turns = [
      write("rewritten/a", "locked/a"),
      write("rewritten/a", "yarn.lock"),
      write("checked/a", "Checked text"),
      write("missing/a"),
      write(fileName),
      call("dump"),
      call("read", { path: "late.txt" }),
      ...(piVersion === pi1 ? [call("codemode", { code: script })] : []),
    ];
    const pi = await project.start({
      env: { ACME_LEVEL: "strict" },
      args: piVersion === pi1 ? ["--tools", "read,write,wait,dump,codemode"] : [],
      script: turns,
    });
    const waitForUnresolved = (from: number) => pi.waitFor(({ message }) => message?.includes?.("is unresolved"), from);
    const getLastTexts = (count: number) => pi.requests.slice(-count).map(({ messages }) => messages.at(-1).text);

    await pi.send({ type: "prompt", message: "First" });
    const { message: unresolved } = await waitForUnresolved(0);
    const [locked, lockFile, checked, missing, formatted, dumped, late, nested] = pi.results.map(({ text }) => text);

    expect(consent).toMatch(/runs at tool_call: .*with the variables LEVEL, and reads ACME_LEVEL from/);
    expect(locked).toBe("BLOCKED by acme/lock: It is locked.");
    expect(lockFile).toMatch(/^BLOCKED.*yarn\.lock/s);
    expect(checked).toBe("BLOCKED by acme/check: Checked text STRICT ${ACME_LEVEL} ***");
    expect(missing).toMatch(/COULD NOT RUN.*"acme-no-such-program" was not found/);
    expect(formatted).toContain(`[acme/format] ${JSON.stringify([project.path(fileName)])} ***`);
    const [, outputFile] = /All 400000 characters are in (.*)\]$/.exec(dumped);
    expect(readFileSync(outputFile, "utf8")).toBe("*** ".repeat(100_000));
    rmSync(outputFile);
    expect(dumped.length).toBeLessThan(9000);
    expect(pi.notices).toContainEqual(expect.stringContaining('acme/invalid failed: The returned "content" must be'));
    expect(late).toMatch(/^Another extension changed this read call.*It is locked\.$/);
    if (piVersion === pi1) expect(nested).toMatch(/Script ended.*\[acme\/format\] .*nested\.ts.*\*\*\*/s);
    expect(getLastTexts(2)).toEqual(["[acme/tests] *** false", "[acme/tests] *** true"]);
    expect(unresolved).toBe("acme/tests is unresolved after 2 continuations: *** true");

    while ((await pi.send({ type: "get_state" })).isStreaming);
    const from = pi.events.length;
    await pi.send({ type: "prompt", message: "Second" });
    await waitForUnresolved(from);
    expect(getLastTexts(3)).toEqual(["Second", "[acme/tests] *** false", "[acme/tests] *** true"]);

    // A run that the user aborts is not continued.
    const countContinuations = () =>
      pi.events.filter(({ type, message }) => type === "message_end" && message.role === "custom").length;
    const continuationCount = countContinuations();
    while ((await pi.send({ type: "get_state" })).isStreaming);
    const abortFrom = pi.events.length;
    turns[pi.requests.length] = call("wait");
    await pi.send({ type: "prompt", message: "Third" });
    await pi.waitFor(({ message }) => message === "Waiting", abortFrom);
    await pi.send({ type: "abort" });
    await pi.waitFor(({ type }) => type === "agent_end", abortFrom);
    await pi.send({ type: "get_state" });
    await pi.close();
    expect(countContinuations()).toBe(continuationCount);
    expect(project.read("settled.log")).toBe("......");
  });

  test("continue a run in print mode, or report the failure there on Pi 0.73", async () => {
    const hook = createHook("tests", "agent_before_settle", failWith('"1 test failed"'));
    const project = createProject(createPluginFiles("acme", [hook]));
    await project.cli("trust");

    const { requests, stderr } = await project.run();

    expect(requests).toHaveLength(piVersion === pi1 ? 4 : 1);
    expect(stderr).toContain(
      `acme/tests is unresolved ${piVersion === pi1 ? "after 3 continuations" : "because Pi 0.73"}`,
    );
    expect(stderr).toContain("failed:\n1 test failed");
  });
});
