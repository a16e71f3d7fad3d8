// Run by `npm run test:windows`, on Windows Node.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type TestContext, test } from "node:test";
import { programOnPath } from "@cratis/pi";
import { call, type Files, TestProject } from "@cratis/pi/testing";
import { runGit } from "../support/git.ts";
import { nonTerminatingScript } from "../support/non-terminating-script.ts";
import { pi0, pi1, piVersions } from "../support/pi-versions.ts";
import { SourceServers } from "../support/source-servers.ts";
import { waitUntil } from "../support/wait.ts";
import { checkMainJob } from "./main-job.ts";

assert.equal(process.platform, "win32");
const hasGit = Boolean(await programOnPath("git"));

function createProject(context: TestContext, files: Files = {}, piVersion = pi1): TestProject {
  const project = new TestProject({ ...piVersion.options, files });
  context.after(() => project.dispose());
  return project;
}

/** Puts `<name>.cmd`, which passes its arguments to `script` as npm's shims do, first on the project's PATH. */
function installCmdProgram(project: TestProject, name: string, script: string): void {
  const directory = join(project.home, "program files");
  project.write({ [`${name}.cmd`]: `@node "%~dp0${name}.cjs" %*\r\n`, [`${name}.cjs`]: script }, directory);
  project.env.PATH = directory + delimiter + project.env.PATH;
}

function installUserHooks(project: TestProject, ...hooks: object[]): void {
  const capabilities = hooks.map((hook) => ({ kind: "hook", ...hook }));
  project.write({ "cratis/capabilities/mine/manifest.json": { name: "mine", capabilities } }, project.agentDir);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

for (const piVersion of piVersions) {
  test(`the main job on ${piVersion.name}`, (context) => checkMainJob(createProject(context, {}, piVersion)));
}

test("a command hook runs a .cmd program from PATH, and a file name stays one argument", async (context) => {
  const project = createProject(context, { "report.cmd": "@echo the repository's program\r\n@exit /b 1\r\n" });
  installCmdProgram(project, "report", "console.log(JSON.stringify(process.argv.slice(2))); process.exit(1);");
  installUserHooks(project, {
    id: "report",
    event: "tool_result",
    match: { tools: ["write"], paths: ["src/**/*.ts"] },
    command: "report",
    args: ["${file}"],
  });
  const paths = ["src\\a b.ts", "src/a&mkdir injected&.ts", "src/%PATHEXT% (1)^.ts"];
  const { results } = await project.run({ script: paths.map((path) => call("write", { path, content: "" })) });
  for (const [index, path] of paths.entries()) {
    assert.ok(results[index].text.includes(JSON.stringify([project.path(path)])), results[index].text);
  }
  assert.ok(!existsSync(project.path("injected")));
});

test("a hook's timeout terminates its process tree", async (context) => {
  const project = createProject(context, {}, pi0);
  installCmdProgram(project, "hang", nonTerminatingScript);
  installUserHooks(project, { id: "hang", event: "tool_call", command: "hang", timeoutMs: 15_000 });
  const pi = await project.start({ script: [call("write", { path: "a.txt", content: "" })] });
  await pi.prompt();
  assert.match(pi.results[0].text, /timed out after 15000 ms/);
  const pids: number[] = JSON.parse(project.read("pids"));
  try {
    await waitUntil(() => !pids.some(isRunning), { timeoutMs: 15_000 });
  } finally {
    for (const pid of pids.filter(isRunning)) process.kill(pid);
  }
});

test("the quality gate runs a package's scripts through npm.cmd", async (context) => {
  const project = createProject(context, {
    "web/package.json": { scripts: { test: "node check.js" } },
    "web/check.js": 'console.log("1 test failed"); process.exit(1);',
  });
  // Wine has no Git. This program gives Git's answers for a new repository with these files.
  const fakeGit = `const files = ["web/check.js", "web/package.json"];
    const has = (word) => process.argv.includes(word);
    if (has("rev-parse")) console.log(process.cwd().replaceAll("\\\\", "/"));
    else process.stdout.write(files.map((file) => (has("status") ? "? " : "") + file + "\\0").join(""));`;
  if (hasGit) runGit(project.root, "init");
  else installCmdProgram(project, "git", fakeGit);
  const runGate = call("cratis_quality_gate");
  const { results } = await project.run({
    script: [runGate, call("write", { path: "web/check.js", content: "" }), runGate],
  });
  assert.match(results[0].text, /1 test failed/);
  assert.match(results[2].text, /^Verified/);
});

for (const type of ["npm", "git"]) {
  const skip = type === "git" && !hasGit && "git is not on PATH";
  test(`a plugin from a ${type} source is added, installed again and run`, { skip }, async (context) => {
    const servers = await SourceServers.start();
    context.after(() => servers.close());
    const tool = { kind: "tool", id: "greet", name: "team_greet", description: "Greets.", module: "./lib/greet.ts" };
    const files = {
      "manifest.json": { name: "team", capabilities: [tool] },
      "lib/greet.ts": 'export default () => "Hello";',
    };
    if (type === "npm") servers.publish({ name: "pi-team", version: "1.0.0" }, files);
    else servers.commit("acme/team", files, "v1");
    const source = type === "npm" ? "npm:pi-team@^1" : `${servers.url}/acme/team@v1`;

    const runCli = async (project: TestProject, ...args: string[]) => {
      project.env.npm_config_registry = servers.url;
      const { code, stdout, stderr } = await project.cli(...args);
      assert.equal(code, 0, stdout + stderr);
    };
    const author = createProject(context, { ".cratis/ai.json": {} });
    await runCli(author, "add", source);
    const committedPaths = [".cratis/ai.json", ".cratis/ai.lock.json"];
    const teammate = createProject(
      context,
      Object.fromEntries(committedPaths.map((path) => [path, author.read(path)])),
    );
    await runCli(teammate, "install");
    await runCli(teammate, "trust");
    assert.equal((await teammate.run({ script: [call("team_greet")] })).results[0].text, "Hello");
  });
}
