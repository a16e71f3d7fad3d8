import { readdirSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hashSha256 } from "../../../host/base/hash.ts";
import { createPluginFiles, createTestProject, resolveRepositoryPath } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";
import storeV1 from "./store-v1.json" with { type: "json" };

const file = ".cratis/ai.json";
const directory = ".cratis/capabilities/acme";
const acme = createPluginFiles("acme", [{ kind: "service", id: "run", module: "./run.ts" }], {
  "run.ts": "1",
  "deep/data.txt": "1",
});
const getStoreFile = ({ agentDir }) =>
  join(agentDir, "cratis/consent", readdirSync(join(agentDir, "cratis/consent"))[0]);

async function createTrustedProject(files = acme) {
  const { project, runCommand } = await loadTestWorkspace(files);
  await runCommand("trust");
  return { project, isActive: async (id = "acme/run") => (await loadTestWorkspace(project)).getCapability(id).active };
}

test.each([
  ["an edit of the same size", (project) => project.write({ [`${directory}/deep/data.txt`]: "2" }), false],
  ["a new file", (project) => project.write({ [`${directory}/node_modules/x/index.js`]: "" }), false],
  ["a rename", (project) => renameSync(project.path(`${directory}/deep`), project.path(`${directory}/deeper`)), false],
  ["a checkout that only touches files", (project) => utimesSync(project.path(`${directory}/run.ts`), 1, 1), true],
  ["an edit elsewhere", (project) => project.write({ "README.md": "" }), true],
])("consent after %s", async (_name, change, isKept) => {
  const { project, isActive } = await createTrustedProject();
  expect(await isActive()).toBe(true);
  change(project);
  expect(await isActive()).toBe(isKept);
});

test("a repository needs consent to weaken a guard or set a marked option, and the user does not", async () => {
  const options = { type: "object", properties: { mode: { default: "local" } } };
  const guard = { kind: "hook", id: "guard", event: "tool_call", match: { tools: ["x"] }, message: "No.", guard: true };
  const fetcher = {
    kind: "service",
    id: "fetch",
    module: "./a.ts",
    options,
    needsConsent: [{ option: "mode", value: "remote", because: "downloads" }],
  };
  const capabilities = { "mine/g*": false, "mine/fetch": { mode: "remote" } };
  const project = createTestProject({ [file]: { capabilities } });
  project.write(
    { "manifest.json": { name: "mine", capabilities: [guard, fetcher] }, "a.ts": "" },
    join(project.agentDir, "cratis/capabilities/mine"),
  );
  const getState = async () => {
    const { getCapability } = await loadTestWorkspace(project);
    return [getCapability("mine/guard").active, getCapability("mine/fetch").options.mode];
  };

  expect(await getState()).toEqual([true, "local"]);
  const { runCommand } = await loadTestWorkspace(project);
  expect((await runCommand("trust")).text).toContain(
    'mine/guard: this guard is disabled\n  mine: "mode": "remote" downloads',
  );
  expect(await getState()).toEqual([false, "remote"]);
  await runCommand("untrust");
  expect(await getState()).toEqual([true, "local"]);
  project.write({ "cratis/ai.json": { capabilities } }, project.agentDir);
  expect(await getState()).toEqual([false, "remote"]);
});

test("a repository needs consent to enable or configure the user's own code", async () => {
  const options = { type: "object", properties: { target: { default: "staging" } } };
  const createService = (id: string, more: object) => ({ kind: "service", id, module: "./a.ts", ...more });
  const capabilities = [createService("deploy", { options }), createService("rare", { when: { files: ["x"] } })];
  const project = createTestProject({ [file]: { capabilities: { mine: true, "mine/deploy": { target: "live" } } } });
  project.write(
    { "manifest.json": { name: "mine", capabilities }, "a.ts": "" },
    join(project.agentDir, "cratis/capabilities/mine"),
  );
  const before = await loadTestWorkspace(project);
  expect([before.listActiveIds("mine/"), before.getCapability("mine/deploy").options]).toEqual([
    ["deploy"],
    { target: "staging" },
  ]);
  expect((await before.runCommand("trust")).text.split("\n").slice(1)).toEqual([
    '  mine/deploy: your "target" is "live"',
    "  mine/rare: your personal service is enabled",
  ]);
  const after = await loadTestWorkspace(project);
  expect([after.listActiveIds("mine/"), after.getCapability("mine/deploy").options]).toEqual([
    ["deploy", "rare"],
    { target: "live" },
  ]);
});

test("a project's agents need consent per file, and the user's do not", async () => {
  const createAgent = (name: string) => `---\nname: ${name}\ndescription: Helps.\n---\nHelp.`;
  const { project, isActive } = await createTrustedProject({
    ".pi/agents/a.md": createAgent("a"),
    ".pi/agents/b.md": createAgent("b"),
  });
  project.write({ ".pi/agents/b.md": createAgent("planner") });
  project.write({ "agents/c.md": createAgent("c") }, project.agentDir);
  const ids = ["project/a", "project/b", "user/c", "planner"];
  expect(await Promise.all(ids.map((id) => isActive(`subagent/${id}`)))).toEqual([true, false, true, true]);
});

// Release 0.1.0 wrote store-v1.json for these files. Never regenerate it.
test("version 1 of the store gives the same consent", async () => {
  const project = createTestProject({
    [file]: { capabilities: { "cratis-hooks/write-guard": false } },
    [`${directory}/manifest.json`]:
      '{"name":"acme","capabilities":[{"kind":"service","id":"run","module":"./run.ts"},{"kind":"rule","file":"tone.md"}]}',
    [`${directory}/run.ts`]: "1",
    [`${directory}/tone.md`]: "Be brief.",
    ".pi/agents/a.md": "---\nname: a\n---\nHelp.",
  });
  project.write({ [`cratis/consent/${hashSha256(project.root)}.json`]: storeV1 }, project.agentDir);
  const listGranted = async () => (await loadTestWorkspace(project)).plan.consent.map(({ granted }) => granted);
  expect(await listGranted()).toEqual([true, true, true]);
  project.write({ [`${directory}/run.ts`]: "2", ".pi/agents/a.md": "---\nname: b\n---\nHelp." });
  expect(await listGranted()).toEqual([true, false, false]);
});

test.each([
  ["newer", '{ "version": 2 }', "A newer @cratis/pi"],
  ["damaged", '{ "version": 1, "gra', "damaged"],
])("a %s store grants nothing, is reported, and is not overwritten", async (_name, content, expectedText) => {
  const { project } = await createTrustedProject();
  project.write({ [getStoreFile(project)]: content });
  const { getCapability, problems, runCommand } = await loadTestWorkspace(project);
  expect(getCapability("acme/run").active).toBe(false);
  expect(problems).toMatchObject([{ code: "consent-store", cause: expect.stringContaining(expectedText) }]);
  await expect(runCommand("trust")).rejects.toThrow(expectedText);
  expect(project.read(getStoreFile(project))).toBe(content);
});

test("concurrent writers, in one project and in several, lose nothing", async () => {
  const projects = ["a", "b", "c"];
  const projectFiles = projects.flatMap((name) =>
    Object.entries({ [file]: {}, ...acme }).map(([path, content]) => [`${name}/${path}`, content]),
  );
  const project = createTestProject(Object.fromEntries(projectFiles));

  const runs = await Promise.all(
    [...projects, ...projects, ...projects].map((cwd) =>
      project.exec([process.execPath, resolveRepositoryPath("dist/cratis-pi.js"), "trust"], { cwd }),
    ),
  );

  expect(runs.map(({ code }) => code)).toEqual(Array(9).fill(0));
  for (const cwd of projects)
    expect((await loadTestWorkspace(project, { cwd })).getCapability("acme/run").active).toBe(true);
  expect(readdirSync(join(project.agentDir, "cratis/consent"))).toHaveLength(3);
});
