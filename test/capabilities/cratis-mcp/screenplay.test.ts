import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { isSupportedVersion } from "../../../capabilities/cratis-mcp/cli-version.ts";
import { readSelection, validateModelRoot } from "../../../capabilities/cratis-mcp/model-root.ts";
import screenplay from "../../../capabilities/cratis-mcp/screenplay.ts";
import { callSearch, fakeServerFile, installProgram, readServerLog } from "../../host/kinds/mcp-server/support.ts";
import { callOnDemand } from "../../support/on-demand.ts";
import { createTestProject, describeOnPiVersions, getToolNames } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const explicitSelection = { profiles: ["cratis/screenplay"] };
const applicationSelection = { profiles: ["cratis/application/csharp"] };
const installFakeCli = (project) => installProgram(project, "cratis", fakeServerFile);
const describeApplication = callOnDemand("screenplay_describe_application");
const getCalledTools = (project) => readServerLog(project, "call").map(({ name }) => name);
const getNotices = (pi) =>
  pi.events.filter(({ method }) => method === "notify").map(({ notifyType, message }) => [notifyType, message]);

describeOnPiVersions("Screenplay", (project) => {
  test("mutates only when the user confirms, and is disabled after an unknown outcome", async () => {
    const aiJson = { ...explicitSelection, mcpServers: { screenplay: { root: "Model" } } };
    const testProject = installFakeCli(project({ ".cratis/ai.json": aiJson, "Model/shop.play": "" }));
    const callApply = (args) => callOnDemand("screenplay_apply", args);
    const pi = await testProject.start({
      script: [
        describeApplication,
        callApply({ refused: true }),
        callApply({ long: "x".repeat(9000) }),
        callApply({ outcome: "fail" }),
        callApply({ code: -32602 }),
        callApply({ failureKind: "StaleRevision" }),
        callApply({}),
        [callApply({ outcome: "crash" }), callApply({})],
        describeApplication,
      ],
    });
    const dialogs = [];
    pi.onDialog = ({ message }) => dialogs.push(message) && !message.includes("refused");

    await pi.prompt();

    const unknownOutcome = expect.stringContaining('The outcome of "apply" is unknown');
    expect(pi.results.map(({ text, isError }) => [text, isError])).toEqual([
      ['A shop.\n{"slices":2}', false],
      ['"apply" was not run: the user did not confirm it.', true],
      [expect.stringContaining("too long to confirm"), true],
      ["Tool error.", true],
      [expect.stringContaining("Invalid arguments"), true],
      ['{"failureKind":"StaleRevision"}', true],
      ["Applied.", false],
      ...Array(3).fill([unknownOutcome, true]),
    ]);
    expect(pi.results[0].details).toEqual({ structuredContent: { slices: 2 } });
    expect(dialogs).toHaveLength(6);
    expect(dialogs[0]).toBe(`Project: ${testProject.root}\nModel root: Model\nArguments: {\n  "refused": true\n}`);
    expect(getCalledTools(testProject)).toEqual(["describe-application", ...Array(5).fill("apply")]);
    expect(readServerLog(testProject, "start").map(({ args }) => args)).toEqual([
      ["screenplay", "mcp", "--project-root", testProject.root],
    ]);
    expect(readServerLog(testProject, "version")).toEqual([]);
  });
});

test("when only an application profile selects it, an old CLI is not started and one info notice is shown", async () => {
  const testProject = installFakeCli(
    createTestProject({ ".cratis/ai.json": applicationSelection, "fake-server.json": { version: "3.46.0" } }),
  );
  const pi = await testProject.start({ script: [callSearch("screenplay"), describeApplication] });

  await pi.prompt();

  const message = 'requires the Cratis CLI 3.46.1 or later, and "cratis --version" printed "3.46.0".';
  expect(getNotices(pi)).toEqual([["info", expect.stringContaining(message)]]);
  expect(pi.results[1]).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  expect([readServerLog(testProject, "version").length, readServerLog(testProject, "start").length]).toEqual([1, 0]);
});

test.each([
  ["an application profile", applicationSelection, ""],
  [
    "another profile as well",
    { profiles: [...applicationSelection.profiles, "cratis/modeling/screenplay-stage"] },
    "exited with code 3",
  ],
  ["a root", { ...applicationSelection, mcpServers: { screenplay: { root: "Gone" } } }, '"Gone", does not exist'],
])("a failed start without a UI is reported only for an explicit selection: %s", async (_title, aiJson, message) => {
  const testProject = installFakeCli(
    createTestProject({ ".cratis/ai.json": aiJson, "fake-server.json": { dying: true } }),
  );

  const { stderr, results } = await testProject.run({ script: [describeApplication] });

  expect(results[0].text).toContain('"screenplay" did not start');
  expect(stderr).toEqual(message ? expect.stringContaining(message) : "");
});

test.each(["cratis", "cratis/full/csharp", "cratis/full/typescript", "cratis/screenplay"])(
  "%s selects Screenplay explicitly, so its failures are errors",
  async (profile) => {
    const { plan } = await loadTestWorkspace({ ".cratis/ai.json": { profiles: [profile] } });
    expect(plan.profiles.resolved).toContain("cratis/screenplay");
    expect(screenplay.isOptional({ options: {}, profiles: plan.profiles })).toBe(false);
  },
);

test("the corpus's own entry keeps Screenplay's rules, and `eager` declares its tools", async () => {
  const entry = {
    id: "screenplay",
    ...explicitSelection,
    transport: "stdio",
    command: "cratis",
    args: ["screenplay", "mcp"],
  };
  const aiJson = {
    ...explicitSelection,
    plugins: ["./corpus"],
    mcpServers: { screenplay: { eager: true, root: "Model" } },
  };
  const testProject = installFakeCli(
    createTestProject({
      ".cratis/ai.json": aiJson,
      "corpus/mcp-servers.json": { schemaVersion: "1.0", servers: [entry] },
      "Model/shop.play": "",
    }),
  );
  testProject.env.CRATIS_SCREENPLAY_APPLY = "allow";
  await testProject.cli("trust");
  expect((await testProject.cli("explain", "cratis-mcp/screenplay")).stdout).toContain("replaced by corpus/screenplay");

  const { results, requests, stderr } = await testProject.run({
    script: [
      [call("screenplay_recover_workspace"), call("screenplay_apply")],
      () => {
        rmSync(testProject.path("Model"), { recursive: true });
        return call("screenplay_describe_application");
      },
      () => {
        testProject.write({ ".cratis/ai.json": { ...aiJson, mcpServers: { screenplay: { enabled: false } } } });
        return call("screenplay_describe_application");
      },
    ],
  });

  expect(getToolNames(requests[0])).toContain("screenplay_apply");
  expect(results[0].text).toContain("this session has no UI");
  expect(results[1].text).toBe("Applied.");
  expect(results[2].text).toContain('"Model", does not exist');
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringContaining('The Cratis CLI rejects "mcpServers.screenplay.eager"'),
  ]);
  expect(results[3].text).toContain("selection in .cratis/ai.json has changed");
  expect(readServerLog(testProject, "start")[0].args).toContain("--project-root");
  expect(getCalledTools(testProject)).toEqual(["apply"]);
});

test("a server with any other non-read-only tool is rejected", async () => {
  const testProject = installFakeCli(
    createTestProject({ ".cratis/ai.json": explicitSelection, "fake-server.json": { extraTool: "wipe" } }),
  );

  const { results } = await testProject.run({ script: [describeApplication] });

  expect(results[0].text).toContain('tool "wipe" is not read-only');
});

/** Runs the module in process. `callTool` fails with `error` as its structured content, if one is given. */
function createModuleSession() {
  const states = new Map();
  const context = {
    projectRoot: createTestProject().root,
    options: {},
    signal: new AbortController().signal,
    pi: { hasUI: true, ui: { confirm: vi.fn(async () => true) } },
    notify: vi.fn(),
    state: (create) => states.getOrInsertComputed(create, () => create(context)),
  };
  const send = vi.fn(async (error) => ({ content: [], isError: !!error, details: { structuredContent: error } }));
  const callTool = (name, args = {}, error = undefined) =>
    screenplay.aroundCall({ tool: { name }, args, send: () => send(error) }, context);
  const restartServer = () => screenplay.beforeStart({ args: [] }, context);
  return { context, send, callTool, restartServer };
}

test.each([
  ["apply", { failureKind: "ApplyOutcomeUnknown" }, true],
  ["apply", { failureKind: "RequestFailed" }, true],
  ["apply", { failureKind: "AddedInALaterRelease" }, true],
  ["apply", { failureKind: "RequestFailed", status: "RolledBack" }, false],
  ["apply", { failureKind: "RecoveryRequired" }, false],
  ["recover-workspace", { failureKind: "RequestFailed" }, false],
  ["recover-workspace", { failureKind: "AddedInALaterRelease" }, true],
])("after %s returns the error %j, Screenplay is disabled: %s", async (tool, error, isDisabled) => {
  const { context, send, callTool } = createModuleSession();
  await callTool("open-workspace");
  send.mockClear();

  await Promise.allSettled([callTool(tool, {}, error), callTool(tool, {}, error)]);

  expect([send.mock.calls.length, context.notify.mock.calls.length]).toEqual(isDisabled ? [1, 1] : [2, 0]);
});

test("an apply that fails because the server has no open workspace does not disable Screenplay", async () => {
  const { callTool, restartServer } = createModuleSession();
  const error = { failureKind: "RequestFailed" };
  await expect(callTool("apply", {}, error)).resolves.toMatchObject({ isError: true });
  await callTool("open-workspace");
  await restartServer();
  await expect(callTool("apply", {}, error)).resolves.toMatchObject({ isError: true });
});

test("the dialog shows the root that open-workspace switched to, until the server restarts", async () => {
  const { context, callTool, restartServer } = createModuleSession();
  await callTool("open-workspace", { path: "../feature/Model" });
  await callTool("open-workspace", { path: "../unrelated" }, { failureKind: "RootChangeRefused" });
  await callTool("open-workspace");
  await callTool("apply");
  await restartServer();
  await callTool("apply");

  expect(context.pi.ui.confirm.mock.calls.map(([, details]) => details.split("\n")[1])).toEqual([
    'Model root: "../feature/Model", requested with open-workspace',
    "Model root: chosen by the Cratis CLI",
  ]);
});

test("CRATIS_SCREENPLAY_APPLY=allow covers only a root in this project", async () => {
  vi.stubEnv("CRATIS_SCREENPLAY_APPLY", "allow");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { context, send, callTool } = createModuleSession();
  const { projectRoot } = context;
  for (const path of [".git", "Model", "nested/Model"]) mkdirSync(join(projectRoot, path), { recursive: true });
  writeFileSync(join(projectRoot, "nested", ".git"), "gitdir: ../.git/worktrees/nested");
  symlinkSync(join(projectRoot, ".."), join(projectRoot, "Link"), "junction");
  async function isConfirmedAfterOpening(path, error = undefined) {
    await callTool("open-workspace", { path }, error).catch(() => undefined);
    context.pi.ui.confirm.mockClear();
    await callTool("apply");
    return context.pi.ui.confirm.mock.calls.length > 0;
  }

  for (const path of ["../feature/Model", "nested", "nested/Model", "Link/feature"]) {
    expect(await isConfirmedAfterOpening(path), path).toBe(true);
    expect(await isConfirmedAfterOpening(undefined)).toBe(true);
    expect(await isConfirmedAfterOpening("Missing", { failureKind: "RequestFailed" })).toBe(true);
    expect(await isConfirmedAfterOpening(join(projectRoot, "Model"))).toBe(false);
  }
  expect(await isConfirmedAfterOpening("../unrelated", { failureKind: "RootChangeRefused" })).toBe(false);
  send.mockRejectedValueOnce(new Error("The call timed out."));
  expect(await isConfirmedAfterOpening("../feature/Model")).toBe(true);
  context.pi.hasUI = false;
  await expect(callTool("apply")).rejects.toThrow("it changes a model outside this project");
});

test("settings that the Cratis CLI rejects are warnings", async () => {
  const mcpServers = { screenplay: { root: null, eager: false } };
  const { problems } = await loadTestWorkspace({ ".cratis/ai.json": { ...explicitSelection, mcpServers } });
  expect(problems).toMatchObject([
    { code: "questionable-setting", cause: expect.stringContaining("screenplay.eager") },
    { code: "questionable-setting", cause: expect.stringContaining('null as "mcpServers.screenplay.root"') },
  ]);
});

test("the CLI version must be a release, 3.46.1 or later", () => {
  const accepted = ["3.46.1", "3.46.1+abc.1\r\n", "3.46.10", "3.100.0", "10.0.0"];
  const rejected = ["3.46.0", "3.5.9", "2.99.99", "3.47.0-beta.1", "cratis 3.47.0", "4.0", ""];
  expect([...accepted, ...rejected].filter(isSupportedVersion)).toEqual(accepted);
});

test("the last of two ai.json keys that differ only in case wins", () => {
  const readAiJson = (aiJson) => readSelection(createTestProject({ ".cratis/ai.json": aiJson }).root);
  const last = { Profiles: ["cratis/screenplay"], McpServers: { screenplay: { root: "Last" } } };
  const selection = readAiJson({ profiles: [], mcpServers: { screenplay: { root: "First" } }, ...last });
  expect(selection.root).toBe("Last");
  expect(selection.fingerprint).toBe(readAiJson(last).fingerprint);
});

test("the model root must be a real directory strictly inside the project", () => {
  const testProject = createTestProject({ "Model/Shop/a.play": "" });
  mkdirSync(`${testProject.home}/Shop`);
  symlinkSync(testProject.home, testProject.path("Link"), "junction");
  const expectedErrors = {
    "Model/Shop": undefined,
    ".\\Model\\": undefined,
    "": "is not a directory inside the project",
    ".": "is not a directory inside the project",
    "Model/../..": "is not a directory inside the project",
    [testProject.path("Model")]: "is not a relative path",
    "C:Model": "is not a relative path",
    "Model/Gone": "does not exist",
    "Model/Shop/a.play": "is not a directory",
    "Link/Shop": "passes through a symbolic link",
  };
  expect(
    Object.fromEntries(Object.keys(expectedErrors).map((root) => [root, validateModelRoot(testProject.root, root)])),
  ).toEqual(expectedErrors);
});
