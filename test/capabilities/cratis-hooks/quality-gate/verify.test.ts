import { chmodSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, relative } from "node:path";
import type { Files, TestProject } from "@cratis/pi/testing";
import { expect, test, vi } from "vitest";
import { detectPackageManager } from "../../../../capabilities/cratis-hooks/quality-gate/packages.ts";
import { getTimeoutSeconds } from "../../../../capabilities/cratis-hooks/quality-gate/quality-gate.ts";
import { verifyChanges } from "../../../../capabilities/cratis-hooks/quality-gate/verify.ts";
import { runGit } from "../../../support/git.ts";
import { createTestProject } from "../../../support/project.ts";
import { createGatesFile, createNodeGate, initRepository } from "./support.ts";

function runGates(project: TestProject, env: NodeJS.ProcessEnv = {}, base?: string) {
  // The logs of failed gates are then removed with the project.
  vi.stubEnv("TMPDIR", project.home);
  const options = {
    cwd: project.root,
    env: { ...process.env, ...env },
    base,
    signal: new AbortController().signal,
    progress: () => {},
  };
  return verifyChanges(options).finally(() => vi.unstubAllEnvs());
}

const createChangedProject = (files: Files, changes: Files = { "a.txt": "" }) =>
  initRepository(createTestProject(files), changes);
const createProjectWithGates = (...gates: object[]) => createChangedProject(createGatesFile({ gates }));
const getGateStatuses = ({ gates }) => Object.fromEntries(gates.map(({ id, status }) => [id, status]));
const passingGate = createNodeGate("pass", "");
const failingGate = createNodeGate(
  "fail",
  "for (let n = 1; n <= 100; n++) console.log('\\x1b[31mline ' + n); process.exitCode = 2",
);

test("a failure stops the run and shows the last lines of output, and the log has the full output", async () => {
  const result = await runGates(
    createChangedProject(createGatesFile({ maxOutputLines: 2, gates: [failingGate, passingGate] })),
  );
  expect([result.status, getGateStatuses(result)]).toEqual(["failed", { fail: "failed", pass: "not-run" }]);
  const [, log] = /exit code 2\.\nline 99\nline 100\nThe full output is in (.*)$/.exec(result.gates[0].text);
  expect(readFileSync(log, "utf8")).toContain("line 1\n");
});

test("a gate's command gets the session's environment", async () => {
  const project = createProjectWithGates(
    createNodeGate("depth", "process.exitCode = process.env.CRATIS_SUBAGENT_DEPTH === '1' ? 0 : 1"),
  );
  expect((await runGates(project, { CRATIS_SUBAGENT_DEPTH: "1" })).status).toBe("passed");
});

test("false is honored for failFast and enabled", async () => {
  const all = await runGates(
    createChangedProject(createGatesFile({ failFast: false, gates: [failingGate, passingGate] })),
  );
  expect([all.status, getGateStatuses(all)]).toEqual(["failed", { fail: "failed", pass: "passed" }]);
  expect((await runGates(createChangedProject(createGatesFile({ enabled: false, gates: [failingGate] })))).status).toBe(
    "skipped",
  );
  expect(
    getGateStatuses(await runGates(createProjectWithGates({ ...failingGate, enabled: false }, passingGate))),
  ).toEqual({ pass: "passed" });
});

test("environment variables skip the run, make it a dry run, replace the gates and set the timeout", async () => {
  const project = createChangedProject({ "other.json": { gates: [failingGate] }, "App.sln": "" }, { "A.cs": "" });
  const env = { CRATIS_HOOKS_GATES: "other.json" };
  expect(getGateStatuses(await runGates(project, env))).toEqual({ fail: "failed" });
  expect((await runGates(project, { ...env, CRATIS_HOOKS_SKIP_GATE: "1" })).status).toBe("skipped");
  const dry = await runGates(project, { ...env, CRATIS_HOOKS_GATE_DRYRUN: "1" });
  expect([dry.status, getGateStatuses(dry)]).toEqual(["dry-run", { fail: "not-run" }]);
  await expect(runGates(project, { CRATIS_HOOKS_GATES: "missing.json" })).rejects.toThrow(/missing\.json/);
  const seconds = ["", "x", "0", "45", "9999"].map((configuredValue) =>
    getTimeoutSeconds({ CRATIS_HOOKS_GATE_TIMEOUT_SECONDS: configuredValue }),
  );
  expect(seconds).toEqual([300, 300, 1, 45, 600]);
});

test("a patched command keeps the gate's scope and drops its requirements", async () => {
  const patches = [createNodeGate("frontend-lint", ""), createNodeGate("backend-specs", "")];
  const project = createChangedProject(
    { ...createGatesFile({ gates: patches }), "package.json": {}, "App.csproj": "" },
    { "A.TS": "" },
  );
  expect(getGateStatuses(await runGates(project))).toMatchObject({
    "frontend-lint": "passed",
    "frontend-specs": "not-applicable",
  });
  expect(getGateStatuses(await runGates(project))).not.toHaveProperty("backend-specs");
  project.write({ "B.cs": "" });
  const { gates } = await runGates(project, { CRATIS_HOOKS_GATE_DRYRUN: "1" });
  expect(gates.find(({ id }) => id === "backend-specs").text).toContain(process.execPath);
});

test("a gates file may be UTF-16 with comments; an invalid value throws and an unknown name warns", async () => {
  const saved = `\uFEFF// Ours\r\n{ "failfast": true, "gates": [${JSON.stringify(passingGate)}, { "id": "typo" },], }`;
  const result = await runGates(createChangedProject(createGatesFile(Buffer.from(saved, "utf16le"))));
  expect(result).toMatchObject({
    status: "passed",
    warnings: [/failFast/, /gate "typo" does not exist/].map((each) => expect.stringMatching(each)),
  });
  await expect(runGates(createChangedProject(createGatesFile("{\n nope")))).rejects.toThrow(
    /quality-gates\.project\.json:2: /,
  );
  await expect(runGates(createProjectWithGates({ id: "a", command: "npm test" }))).rejects.toThrow(
    /"gates.0.command" must be array/,
  );
});

test("a missing program never counts as a pass", async () => {
  const missing = await runGates(createProjectWithGates(passingGate, { id: "other", command: ["no-such-program"] }));
  expect([missing.status, getGateStatuses(missing)]).toEqual([
    "not-installed",
    { pass: "passed", other: "not-installed" },
  ]);
  expect((await runGates(createProjectWithGates({ id: "script", command: ["./no-such-script"] }))).status).toBe(
    "failed",
  );
  expect((await runGates(createProjectWithGates({ ...failingGate, requires: { paths: ["docs"] } }))).status).toBe(
    "no-applicable-gates",
  );
});

test("a required program is not looked up relative to the working directory", async () => {
  const project = createProjectWithGates({ ...passingGate, requires: { commands: ["local-tool"] } });
  project.write({ "bin/local-tool": "", "bin/local-tool.cmd": "" });
  chmodSync(project.path("bin/local-tool"), 0o755);
  const runWithPathEntry = async (directory: string) => {
    vi.stubEnv("PATH", directory + delimiter + process.env.PATH);
    return (await runGates(project)).status;
  };
  expect(await runWithPathEntry(project.path("bin"))).toBe("passed");
  // A relative entry reproduces the implicit search of the working directory on Windows.
  expect(await runWithPathEntry(relative(process.cwd(), project.path("bin")))).toBe("not-installed");
});

test("a required program may be given by its path", async () => {
  const runRequiring = async (program: string) =>
    (await runGates(createProjectWithGates({ ...passingGate, requires: { commands: [program] } }))).status;
  expect(await runRequiring(process.execPath)).toBe("passed");
  expect(await runRequiring("./no-such-script")).toBe("not-installed");
});

test("truncated output contains no lone surrogate", async () => {
  const script = "process.stdout.write('😀'.repeat(9000) + 'x'); process.exitCode = 1";
  const { gates } = await runGates(createProjectWithGates(createNodeGate("emoji", script)));
  expect(gates[0].text).toContain("😀x\n");
  expect(gates[0].text.isWellFormed()).toBe(true);
});

test("a gate that exceeds its timeout fails, even if it then exits with code 0", async () => {
  const script = "process.on('SIGTERM', () => process.exit(0)); setInterval(() => {}, 1000)";
  const { status, gates } = await runGates(
    createProjectWithGates(createNodeGate("slow", script, { timeoutSeconds: 1, timeoutHint: "Filter." })),
  );
  expect([status, gates[0].text]).toEqual(["failed", expect.stringContaining("timed out after 1 s. Filter.")]);
});

test("a work tree that changes during the run is not verified, unless the changed files are ignored", async () => {
  const createWritingGate = (file: string) => createNodeGate("writes", `fs.writeFileSync("${file}", "new")`);
  expect(await runGates(createProjectWithGates(createWritingGate("a.txt")))).toMatchObject({
    status: "failed",
    summary: expect.stringContaining("ran: a.txt."),
  });
  expect((await runGates(createProjectWithGates(createWritingGate("a.tsbuildinfo")))).status).toBe("passed");
  const largeFile = { "large.txt": "x".repeat(2 ** 20 + 1) };
  const appending = createGatesFile({ gates: [createNodeGate("appends", 'fs.appendFileSync("large.txt", "x")')] });
  expect((await runGates(createChangedProject(appending, largeFile))).summary).toContain("ran: large.txt.");
  const ignoring = createChangedProject({
    ".gitignore": "out",
    ...createGatesFile({ gates: [createWritingGate("out")] }),
  });
  expect((await runGates(ignoring)).status).toBe("passed");
});

test("each changed file is checked in the deepest project that contains it", async () => {
  const gate = createNodeGate("check", "", { changed: ["**/*.x"], workingDirectoryFrom: ["root.p", "**/*.p"] });
  const projects = { "a/a.p": "", "a/deep/d.p": "", "b b/b.p": "", "c/c.p": "", "b b/gone.x": "" };
  const project = createChangedProject(
    { ...createGatesFile({ gates: [gate] }), ...projects },
    { "a/deep/src/é 1.x": "" },
  );
  rmSync(project.path("b b/gone.x"));
  const getStepDirectories = async () => (await runGates(project)).gates.map(({ text }) => /\(in (.*)\)/.exec(text)[1]);
  expect(await getStepDirectories()).toEqual(["a/deep", "b b"]);
  project.write({ "stray.x": "" });
  project.write({ "root.p": "" });
  expect(await getStepDirectories()).toEqual(["."]);
});

const listPlannedSteps = async (project: TestProject) =>
  (await runGates(project, { CRATIS_HOOKS_GATE_DRYRUN: "1" })).gates.flatMap(({ status, text }) =>
    status === "not-run" ? text.replace(/^.*?: /, "") : [],
  );

test("each language's files are checked in their nearest project", async () => {
  const programs = "dotnet go mvn mix python3 cargo shellcheck".split(" ").flatMap((name) => [name, `${name}.cmd`]);
  const projects = {
    "package.json": { scripts: { test: "x" }, workspaces: ["packages/*"] },
    "packages/member/package.json": { name: "member" },
    "web/package.json": { scripts: { lint: "x", build: "x" } },
    "All.sln": '"Listed\\Listed.csproj"',
    "Listed/Listed.csproj": "",
    "Tool/Tool.csproj": "",
    "api/go.mod": "",
    "jvm/settings.gradle.kts": "",
    "jvm/app/build.gradle.kts": "",
    "jvm/gradlew": "",
    "maven/pom.xml": "<module>core</module>",
    "maven/core/pom.xml": "",
    "ex/mix.exs": "",
    "py/pyproject.toml": "",
    "py/.venv/bin/python": "",
    "py/test_a.py": "",
    "rs/Cargo.toml": "",
    ...Object.fromEntries(programs.map((name) => [`tools/${name}`, ""])),
  };
  const changed = `packages/member/a.ts web/src/bin/cli.ts Listed/A.cs Tool/A.cs api/main.go jvm/app/A.kt
    maven/core/A.java ex/a.ex py/a.py rs/src/bin/a.rs run.sh`.split(/\s+/);
  const project = createChangedProject(projects, Object.fromEntries(changed.map((file) => [file, ""])));
  for (const name of programs) chmodSync(project.path(`tools/${name}`), 0o755);
  vi.stubEnv("PATH", project.path("tools") + delimiter + process.env.PATH);
  const steps = await listPlannedSteps(project);
  expect(steps.filter((step) => !/dotnet test|Release/.test(step))).toEqual([
    "dotnet build ./All.sln --configuration Debug (in .)",
    "dotnet build ./Tool.csproj --configuration Debug (in Tool)",
    "npm run lint (in web)",
    "npm run build (in web)",
    "npm run test (in .)",
    "go vet ./... (in api)",
    "go test ./... (in api)",
    "./gradlew check (in jvm)",
    "mvn --batch-mode test (in maven)",
    "mix test (in ex)",
    "./.venv/bin/python -B -m pytest -p no:cacheprovider (in py)",
    "cargo test (in rs)",
    "shellcheck --severity=warning -- run.sh (in .)",
  ]);
});

test("a source file that no gate checks is listed, and the changes are not verified", async () => {
  const gates = [{ id: "frontend-specs", enabled: false }, createNodeGate("root", "", { changed: ["*.ts"] })];
  const changes = { "a.ts": "", "A.cs": "", "main.go": "", "nested/b.ts": "", "a.rb": "", "README.md": "" };
  const project = createChangedProject(
    { ...createGatesFile({ gates }), "nested/package.json": { name: "n" } },
    changes,
  );
  expect(await runGates(project)).toMatchObject({
    status: "not-covered",
    summary: expect.stringContaining("No gate checks A.cs, a.rb, main.go, nested/b.ts."),
  });
  project.write(createGatesFile({ gates, ignoreChanged: ["*.{cs,rb,go}", "nested/**"] }));
  expect((await runGates(project)).status).toBe("passed");
});

test("a changed package.json runs its package's gates, and obj may hold source files", async () => {
  const project = createChangedProject({}, { "web/package.json": { scripts: { test: "exit 3" } } });
  expect(await runGates(project)).toMatchObject({ status: "failed", summary: "A gate failed." });
  rmSync(project.path("web"), { recursive: true });
  project.write({ "src/obj/loader.rb": "", "a.sql": "", "obj/Debug/A.cs": "", "obj/A.nuget.g.props": "" });
  expect((await runGates(project)).summary).toContain("No gate checks a.sql, src/obj/loader.rb.");
});

test("base includes committed changes, and a file may replace a tracked directory", async () => {
  const project = createChangedProject({ ...createGatesFile({ gates: [passingGate] }), "dir/a.txt": "" }, {});
  rmSync(project.path("dir"), { recursive: true });
  project.write({ dir: "" });
  expect((await runGates(project)).status).toBe("passed");
  runGit(project.root, "add", "-A");
  runGit(project.root, "commit", "-m", "Replace");
  expect((await runGates(project)).status).toBe("no-applicable-gates");
  expect((await runGates(project, {}, "HEAD~1")).status).toBe("passed");
  await expect(runGates(project, {}, "--output=leak")).rejects.toThrow(/git diff/);
});

test("throws if the changes cannot all be checked", async () => {
  const linked = createProjectWithGates({ ...passingGate, workingDirectory: "link" });
  symlinkSync(linked.home, linked.path("link"), "junction");
  await expect(runGates(linked)).rejects.toThrow(/outside the repository/);
  await expect(runGates(createTestProject())).rejects.toThrow(/needs Git/);

  const conflicted = createChangedProject({ "a.txt": "base" }, { "a.txt": "ours" });
  runGit(conflicted.root, "stash");
  conflicted.write({ "a.txt": "theirs" });
  runGit(conflicted.root, "commit", "-am", "Theirs");
  expect(() => runGit(conflicted.root, "stash", "pop")).toThrow();
  await expect(runGates(conflicted)).rejects.toThrow(/a\.txt is unmerged/);

  const outer = createChangedProject({});
  runGit(outer.root, "-c", "protocol.file.allow=always", "submodule", "add", createChangedProject({}).root, "inner");
  outer.write({ "inner/new.ts": "" });
  await expect(runGates(outer)).rejects.toThrow(/submodule inner has changes/);
});

test("warns when the gates file has uncommitted changes", async () => {
  const weakened = createChangedProject(
    createGatesFile({ gates: [failingGate] }),
    createGatesFile({ gates: [passingGate] }),
  );
  expect(await runGates(weakened)).toMatchObject({
    status: "passed",
    warnings: [expect.stringContaining("has uncommitted changes")],
  });
});

test("a repository without a commit can be verified", async () => {
  const project = createTestProject(createGatesFile({ gates: [passingGate] }));
  runGit(project.root, "init");
  expect((await runGates(project)).status).toBe("passed");
});

test.each([
  [{}, "npm"],
  [{ "yarn.lock": "" }, "yarn"],
  [{ "yarn.lock": "", "web/bun.lock": "" }, "bun"],
  [{ "package-lock.json": "", "package.json": { packageManager: "pnpm@9.1.0" } }, "pnpm"],
  [{ "package.json": { packageManager: "rm@1" } }, "npm"],
])("with %j the package manager is %s", (files, manager) => {
  const project = createTestProject(files);
  expect(detectPackageManager(project.path("web"), project.root)).toBe(manager);
});
