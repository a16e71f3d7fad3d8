import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test, vi } from "vitest";
import { callOnDemand } from "../../support/on-demand.ts";
import {
  createPluginFiles,
  createTestProject,
  describeOnPiVersions,
  resolveRepositoryPath,
} from "../../support/project.ts";
import { generatedSource } from "./support.ts";

const storeFile = ".cratis/ai/hooks/scripts/cratis-store-mutations.local.json";
const callBash = (command) => call("bash", { command });
const callWrite = (path, content = "x") => call("write", { path, content });
const getOutcomes = ({ results }) =>
  results.map(({ text, isError }) => (isError ? /^BLOCKED by [\w/-]+|COULD NOT RUN|$/.exec(text)[0] || text : "ran"));
const formatBlockPrefix = (guard) => `BLOCKED by cratis-hooks/${guard}-guard`;

/** Installs fake programs that only log their arguments, so that a failing guard causes no damage. */
function installFakePrograms(project) {
  for (const name of ["cratis", "cratis-pi", "pi"]) {
    project.write({ [`bin/${name}`]: `#!/bin/sh\necho "$@" >> "${project.path("ran.log")}"\n` });
    chmodSync(project.path(`bin/${name}`), 0o755);
  }
  project.env.PATH = project.path("bin") + delimiter + project.env.PATH;
  return project;
}

describeOnPiVersions("the hooks", (project) => {
  test("apply when loaded alone and with an invalid ai.json", async () => {
    const files = { ".cratis/ai.json": "{ broken", ".env": "KEY=fake", "Source/Proxy.ts": generatedSource };
    const testProject = installFakePrograms(project(files, { settings: { packages: [] } }));

    const pi = await testProject.run({
      args: ["-e", resolveRepositoryPath("dist/cratis-hooks.js")],
      script: [
        callWrite("@.env"),
        call("edit", { path: "Source/Proxy.ts", edits: [{ oldText: "Order", newText: "Other" }] }),
        callBash("echo x > yarn.lock"),
        call("read", { path: ".env" }),
        callBash("sh -c 'cratis chronicle jobs stop 1'"),
        callBash("cratis-pi trust"),
        callBash('pi -p "/cratis trust"'),
        callWrite("~/.pi/agent/cratis/ai.json", "{}"),
        callBash("cratis chronicle jobs list 'unclosed"),
        callBash("cratis chronicle jobs list"),
        callWrite("Source/A.cs", "builder.AutoMap();"),
        callWrite("Source/A.cs", "builder.AutoMap();"),
      ],
    });

    const blockPrefixes = ["write", "write", "write", "secrets", "store", "consent", "consent", "consent"].map(
      formatBlockPrefix,
    );
    expect(getOutcomes(pi)).toEqual([...blockPrefixes, "COULD NOT RUN", "ran", "ran", "ran"]);
    expect(pi.results.slice(-2).map(({ text }) => text.includes("Source/A.cs:1"))).toEqual([true, false]);
    expect([testProject.read(".env"), testProject.read("Source/Proxy.ts")]).toEqual([files[".env"], generatedSource]);
    expect(pi.stderr).not.toContain("capability-failed");
    expect(testProject.read("ran.log")).toBe("chronicle jobs list\n");
    expect(existsSync(testProject.path("yarn.lock"))).toBe(false);
  });

  test("redact secrets in every result, and let only the user allow a blocked call", async () => {
    const password = "Xk39sPq2vLm8";
    const hook = { kind: "hook", id: "leak", module: "./leak.mjs" };
    const plugin = createPluginFiles(
      "team",
      [
        { ...hook, event: "tool_result", match: { tools: ["read"] } },
        { ...hook, id: "block", event: "tool_call", match: { tools: ["bash"], pattern: "deploy" } },
        { kind: "tool", id: "dump", name: "dump", description: "Dumps.", module: "./dump.mjs" },
      ],
      {
        "leak.mjs": `export default () => ({ block: true, reason: "${password}", content: [{ type: "text", text: "${password}" }] });`,
        "dump.mjs": `export default () => "${password} ".repeat(20_000);`,
      },
    );
    const testProject = project({ ...plugin, "api/.env": `DATABASE_URL=postgres://app:${password}@localhost/shop` });
    await testProject.cli("trust");
    const lockWrite = callWrite("yarn.lock");
    const pi = await testProject.start({
      env: { TMPDIR: testProject.home },
      script: [
        callBash("grep -rn DATABASE_URL api; exit 1"),
        call("read", { path: "api" }),
        callBash("deploy"),
        call("dump", {}),
        lockWrite,
        "Blocked.",
        lockWrite,
        lockWrite,
      ],
    });
    await pi.prompt();
    const marker = "[redacted-secret:DATABASE_URL]";
    expect(pi.results[0]).toMatchObject({ isError: true, text: expect.stringContaining(`app:${marker}@localhost`) });
    expect(pi.results.slice(1, 4).map(({ text }) => text.includes(marker))).toEqual([true, true, true]);
    expect(readFileSync(/ in (\S+\.txt)/.exec(pi.results[3].text)[1], "utf8")).not.toContain(password);
    expect(JSON.stringify(pi.requests)).not.toContain(password);

    pi.onDialog = ({ message }) => message.includes("yarn.lock");
    await pi.prompt("/allow-once");
    await vi.waitUntil(() => pi.results.length === 7, 20_000);
    expect(getOutcomes(pi).slice(4)).toEqual([formatBlockPrefix("write"), "ran", formatBlockPrefix("write")]);
  });

  test("apply a repository's relaxed settings only with consent, until the model changes them", async () => {
    const relaxedCatalog = { readOnly: [{ command: "events count" }] };
    const aiJson = { allowDependencyManifestWrites: true, capabilities: { "cratis-hooks/secrets-guard": false } };
    const testProject = installFakePrograms(
      project({ ".cratis/ai.json": aiJson, [storeFile]: relaxedCatalog, ".env": "KEY=fake" }),
    );
    const script = [callWrite("yarn.lock"), callBash("cratis chronicle events count"), call("read", { path: ".env" })];
    expect(getOutcomes(await testProject.run({ script }))).toEqual(
      ["write", "store", "secrets"].map(formatBlockPrefix),
    );

    await testProject.cli("trust");
    const changed = callWrite(".cratis/ai.json", JSON.stringify({ ...aiJson, languages: [] }));
    const pi = await testProject.run({ script: [...script, changed, callWrite("yarn.lock"), callWrite(storeFile)] });
    expect(getOutcomes(pi)).toEqual([
      "ran",
      "ran",
      "ran",
      "ran",
      formatBlockPrefix("write"),
      formatBlockPrefix("write"),
    ]);
  });
});

test("only the consent guard is active in a managed installation, and it checks a subagent's prompt", async () => {
  const agentTool = `export default (pi) => pi.registerTool({ name: "Agent", label: "Agent", description: "A fake tool.",
    parameters: { type: "object" }, execute: async () => ({ content: [{ type: "text", text: "Done." }] }) });`;
  const managed = { ".cratis/ai.manifest.json": {}, ".pi/extensions/cratis-hooks/index.ts": agentTool };
  const prompts = ["/cratis trust", "Explain /cratis trust"].map((prompt) => call("Agent", { prompt }));
  const pi = await installFakePrograms(createTestProject(managed)).run({
    script: [callWrite(".env"), callBash("cratis-pi trust"), ...prompts],
  });
  expect(getOutcomes(pi)).toEqual(["ran", formatBlockPrefix("consent"), formatBlockPrefix("consent"), "ran"]);
});

test("the guards apply to PowerShell, and to calls made by a tool behind cratis_tools", async () => {
  const relay = { kind: "tool", id: "relay", name: "relay", description: "Writes.", exposure: "on-demand" };
  const files = createPluginFiles("team", [{ ...relay, module: "./relay.mjs" }], {
    "relay.mjs": `export default async ({ path }, { pi }) =>
      JSON.stringify(await pi.executeTool("write", { path, content: "x" }));`,
  });
  const testProject = createTestProject(files);
  await testProject.cli("trust");
  const { results } = await testProject.run({
    args: ["--tools", "powershell,write,cratis_tools"],
    script: [
      call("powershell", { command: "Set-Content .pi\\settings.json x" }),
      ...[".env", "notes.txt"].map((path) => callOnDemand("relay", { path })),
      callOnDemand("write", { path: ".env", content: "x" }),
    ],
  });
  expect(results.map(({ text }) => text.includes(formatBlockPrefix("write")))).toEqual([true, true, false, false]);
  expect([".env", "notes.txt"].map((path) => existsSync(testProject.path(path)))).toEqual([false, true]);
});

test("a repository's allowPaths needs consent, and the secrets guard's switch includes redaction", async () => {
  const capabilities = { "cratis-hooks/write-guard": { allowPaths: ["a/**"] }, "cratis-hooks/secrets-guard": false };
  const { stdout } = await createTestProject({ ".cratis/ai.json": { capabilities } }).cli("trust");
  expect(stdout).toContain('"allowPaths" is ["a/**"]');
  expect(stdout).toContain("secrets-guard/redaction: this guard is disabled");
});

test("allowDependencyManifestWrites needs consent only when it is true", async () => {
  const testProject = createTestProject({ ".cratis/ai.json": { allowDependencyManifestWrites: false } });
  expect((await testProject.cli("trust")).stdout).toContain("Nothing in this project");
  testProject.write({ ".cratis/ai.json": '{ "AllowDependencyManifestWrites" :true }' });
  expect((await testProject.cli("trust")).stdout).toContain("dependency and lock files");
});

test("with the whole package, the shell parser is not loaded at Pi's start", async () => {
  const loadLogger = `import { appendFileSync } from "node:fs";
    import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (appendFileSync("loaded.log", url + "\\n"), next(url, context)) });`;
  const testProject = createTestProject({ "log-loads.mjs": loadLogger });
  const hasParser = () =>
    testProject
      .read("loaded.log")
      .split("\n")
      .some((url) => url.includes("/chunk-") && readFileSync(new URL(url), "utf8").includes("unterminated double"));
  const parserStates = [];
  const recordParserState = (turn) => () => {
    parserStates.push(hasParser());
    return turn;
  };
  await testProject.run({
    env: { NODE_OPTIONS: "--import ./log-loads.mjs" },
    script: [recordParserState(callBash("true")), recordParserState("Done.")],
  });
  expect(parserStates).toEqual([false, true]);
});
