import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { describe, expect, test } from "vitest";
import { createHookHandler } from "../../../host/kinds/hook/handler.ts";
import { Runtime } from "../../../host/runtime/runtime.ts";
import { runGit } from "../../support/git.ts";
import { createTestProject, describeOnPiVersions } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const aiJson = ".cratis/ai.json";
const match = { tools: ["write", "edit"], paths: ["vendor/**"] };
const messageGuard = { kind: "hook", id: "vendor", event: "tool_call", match, guard: true, message: "Upstream only." };
const moduleGuard = { ...messageGuard, message: undefined, module: "./guard.ts" };
const guardSource = 'export default () => ({ block: true, reason: "Upstream only." });';
const listed = "tools/acme";
const discovered = ".cratis/capabilities/acme";
const config = { profiles: ["cratis/review"], plugins: [`./${listed}`] };

const createManifest = (directory: string, guard: object | undefined, head = {}) => ({
  [`${directory}/manifest.json`]: { name: "acme", ...head, capabilities: guard ? [guard] : [] },
});

const createFiles = (directory: string, guard: object, head = {}) => ({
  [aiJson]: directory === listed ? config : { profiles: config.profiles },
  [`${directory}/guard.ts`]: guardSource,
  ...createManifest(directory, guard, head),
});

async function createTrustedProject(files) {
  const { project, runCommand } = await loadTestWorkspace(files);
  await runCommand("trust");
  return { project, runCommand };
}

/** Returns the reason for which a project's hook blocks a write to `path`, or `command`, in a new session. */
async function getBlockReason(project, path = "vendor/a", cwd = ".", command = undefined) {
  const runtime = new Runtime(await loadTestWorkspace(project, { cwd }), () => {});
  for (const planned of runtime.workspace.plan.capabilities) {
    if (!planned.active || planned.capability.origin === "packaged" || planned.capability.kind !== "hook") continue;
    const event = { type: "tool_call", toolName: command ? "bash" : "write", input: { path, command } };
    const result = await createHookHandler(planned, { runtime })(event, {});
    if (result?.block) return result.reason;
  }
  return undefined;
}

const write = (files) => (project) => project.write(files);
const remove = (path: string) => (project) => rmSync(project.path(path), { recursive: true });
const damageStore = (project) => {
  const directory = join(project.agentDir, "cratis/consent");
  project.write({ [readdirSync(directory)[0]]: "{" }, directory);
};
const withProfile = { when: { profiles: ["cratis/review"] } };

describe("a guard that has run blocks its calls, and no others,", () => {
  test.each([
    ["its module is missing", listed, moduleGuard, remove(`${listed}/guard.ts`), "[missing-file]"],
    [
      "the head is invalid",
      listed,
      moduleGuard,
      write(createManifest(listed, moduleGuard, { description: "" })),
      '"description" is empty',
    ],
    [
      "its match is misspelled",
      listed,
      messageGuard,
      write(createManifest(listed, { ...messageGuard, match: { path: ["x"] } })),
      "[unknown-key]",
    ],
    [
      "the manifest is not JSON",
      discovered,
      messageGuard,
      write({ [`${discovered}/manifest.json`]: "{" }),
      "[invalid-json]",
    ],
    [
      "a key of the manifest is repeated",
      listed,
      messageGuard,
      write({
        [`${listed}/manifest.json`]: `{ "name": "acme", "capabilities": [${JSON.stringify(messageGuard)}], "capabilities": [] }`,
      }),
      "[duplicate-key]",
    ],
    [
      "ai.json, which lists it, is not JSON",
      listed,
      messageGuard,
      write({ [aiJson]: '{ "a": 1 "b": 2 }' }),
      "comma expected",
    ],
    [
      "ai.json, which selects it, is not JSON",
      discovered,
      { ...moduleGuard, ...withProfile },
      write({ [aiJson]: "{" }),
      "[invalid-json]",
    ],
    [
      "its profile is misspelled",
      discovered,
      { ...messageGuard, ...withProfile },
      write({ [aiJson]: { profiles: ["cratis/reveiw"] } }),
      "[unknown-profile]",
    ],
    ["its listed directory is missing", listed, moduleGuard, remove(listed), "[missing-plugin]"],
    ["its directory is deleted", discovered, messageGuard, remove(discovered), "removed without consent"],
    [
      "its manifest is deleted",
      discovered,
      moduleGuard,
      remove(`${discovered}/manifest.json`),
      "removed without consent",
    ],
    ["ai.json is deleted", listed, messageGuard, remove(aiJson), "removed without consent"],
    ["its consent has lapsed", listed, moduleGuard, write({ [`${listed}/guard.ts`]: "" }), "/cratis trust"],
    [
      "its match is narrowed without consent",
      listed,
      moduleGuard,
      write(createManifest(listed, { ...moduleGuard, match: { paths: ["x"] } })),
      "/cratis trust",
    ],
    [
      "its entry is removed without consent",
      listed,
      moduleGuard,
      write(createManifest(listed, undefined)),
      "removed without consent",
    ],
    ["the consent store is damaged", listed, moduleGuard, damageStore, "[consent-store]"],
  ])("when %s", async (_name, directory, guard, change, expectedText) => {
    const { project } = await createTrustedProject({ ".git/HEAD": "", ...createFiles(directory, guard) });
    change(project);
    const reason = await getBlockReason(project);
    expect(reason).toContain("acme/vendor COULD NOT RUN");
    expect(reason).toContain(expectedText);
    expect(await getBlockReason(project, "src/a")).toBeUndefined();
  });
});

test.each([
  ["a missing module", { ...moduleGuard, module: "./gone.ts" }, {}],
  ["an invalid head", messageGuard, { description: "" }],
  ["an invalid pattern", { ...messageGuard, match: { ...match, pattern: "(" } }, {}],
  ["an unknown event", { ...messageGuard, event: "toolcall" }, {}],
])("a guard that has never run blocks its calls if it has %s", async (_name, guard, head) => {
  const project = createTestProject(createFiles(listed, guard, head));
  expect(await getBlockReason(project)).toContain("acme/vendor COULD NOT RUN");
  expect(await getBlockReason(project, "src/a")).toBeUndefined();
});

test("a guard that lacks a required option blocks its calls", async () => {
  const options = { type: "object", properties: { team: { type: "string" } }, required: ["team"] };
  const { project } = await createTrustedProject(createFiles(listed, { ...moduleGuard, options }));
  expect(await getBlockReason(project)).toContain('requires the option "team"');
});

test("a guard that never had consent is skipped, also in a plugin that had it", async () => {
  const service = { kind: "service", id: "run", module: "./guard.ts" };
  const { project, runCommand } = await createTrustedProject(createFiles(listed, service));
  project.write({ [`${listed}/manifest.json`]: { name: "acme", capabilities: [service, moduleGuard] } });
  expect(await getBlockReason(project)).toBeUndefined();
  await runCommand("trust");
  expect(await getBlockReason(project)).toBe("Upstream only.");
  await runCommand("untrust");
  expect(await getBlockReason(project)).toBeUndefined();
});

test("a grant from before guards were stored makes its guard fail closed", async () => {
  const { project } = await createTrustedProject(createFiles(listed, moduleGuard));
  rmSync(join(project.agentDir, "cratis/guards"), { recursive: true });
  project.write({ [`${listed}/guard.ts`]: "" });
  expect(await getBlockReason(project)).toContain("COULD NOT RUN");
});

test("a failed guard lets the model repair the broken file only", async () => {
  const guard = { ...messageGuard, match: { tools: ["write"] } };
  const { project } = await createTrustedProject(createFiles(listed, guard));
  project.write({ [aiJson]: "{" });
  expect(await getBlockReason(project, aiJson)).toBeUndefined();
  expect(await getBlockReason(project, `${listed}/manifest.json`)).toContain("COULD NOT RUN");
});

test.each([
  ["its plugin is no longer listed", listed, moduleGuard, write({ [aiJson]: {} })],
  ["its entry is removed", listed, messageGuard, write(createManifest(listed, undefined))],
  ["its profile is no longer selected", discovered, { ...moduleGuard, ...withProfile }, write({ [aiJson]: {} })],
])("a guard stops blocking when %s", async (_name, directory, guard, change) => {
  const { project } = await createTrustedProject(createFiles(directory, guard));
  change(project);
  expect(await getBlockReason(project)).toBeUndefined();
});

test("a guard with a syntax error lets the model repair that module only", async () => {
  const guard = { ...moduleGuard, match: { tools: ["write"] } };
  const { project } = await createTrustedProject({
    ...createFiles(listed, guard),
    [`${listed}/guard.ts`]: "export {{",
  });
  expect(await getBlockReason(project, `${listed}/guard.ts`)).toBeUndefined();
  expect(await getBlockReason(project, "src/a")).toContain("syntax error");
});

test("a guard's paths match every path of a shell command, also one that it creates", async () => {
  const names = Array.from({ length: 11 }, (_item, index) => `${index}.txt`);
  const project = createTestProject({
    ...createFiles(listed, { ...messageGuard, match: { paths: ["vendor/**", "**/*.pem"] } }),
    ...Object.fromEntries([...names, "vendor/a"].map((name) => [name, ""])),
  });
  const blocked = [
    "echo 1 > vendor/new/b",
    'touch "vendor/b c"',
    "cd vendor && touch b",
    "rm -r vendor",
    `rm ${names.join(" ")} vendor/a`,
  ];
  const allowed = ["ls src", 'git commit -m "Update vendor/a and key.pem"', "echo https://localhost/key.pem"];
  const reasons = [];
  for (const command of [...blocked, ...allowed]) reasons.push(await getBlockReason(project, "", ".", command));
  expect(reasons).toEqual([
    ...blocked.map(() => expect.stringContaining("Upstream only.")),
    ...allowed.map(() => undefined),
  ]);
});

test("trust confirms one removal, and does not lift a block that an error causes", async () => {
  const files = createFiles(discovered, messageGuard);
  const { project, runCommand } = await createTrustedProject(files);
  project.write({ [`${discovered}/manifest.json`]: "{" });
  await runCommand("trust");
  expect(await getBlockReason(project)).toContain("[invalid-json]");
  for (let round = 0; round < 2; round++) {
    remove(discovered)(project);
    expect(await getBlockReason(project)).toContain("removed without consent");
    expect((await runCommand("trust")).text).toContain("guard acme/vendor is removed");
    expect(await getBlockReason(project)).toBeUndefined();
    project.write(files);
    await runCommand("trust");
  }
});

test("consent and anchored globs hold in the worktrees of a repository", async () => {
  const { project, runCommand } = await createTrustedProject(createFiles(listed, moduleGuard));
  for (const args of [
    ["init"],
    ["add", "."],
    ["commit", "-m", "Add"],
    ["worktree", "add", ".worktrees/w"],
    ["worktree", "add", "../sibling"],
  ])
    runGit(project.root, ...args);
  for (const [path, cwd] of [
    ["vendor/a", ".worktrees/w"],
    ["vendor/a", "../sibling"],
    [".worktrees/w/vendor/a", "."],
    ["../sibling/vendor/a", "."],
    ["../../vendor/a", ".worktrees/w"],
  ])
    expect(await getBlockReason(project, path, cwd)).toBe("Upstream only.");
  expect(await getBlockReason(project, ".worktrees/w/src/vendor/a")).toBeUndefined();

  // Git does not list this copy, so it is no worktree.
  project.write(
    { ...createFiles(listed, moduleGuard), ".git": project.read("../sibling/.git") },
    project.path("../copy"),
  );
  expect((await loadTestWorkspace(project, { cwd: "../copy" })).getCapability("acme/vendor").active).toBe(false);

  project.write({
    [`../sibling/${aiJson}`]: "{",
    [`.worktrees/w/${listed}/guard.ts`]: guardSource.replace("Upstream", "Fork"),
  });
  expect(await getBlockReason(project, "vendor/a", "../sibling")).toContain("[invalid-json]");
  expect(await getBlockReason(project, "vendor/a", ".worktrees/w")).toContain("COULD NOT RUN");
  await (await loadTestWorkspace(project, { cwd: ".worktrees/w" })).runCommand("trust");
  expect(await getBlockReason(project, "vendor/a", ".worktrees/w")).toBe("Fork only.");
  expect(await getBlockReason(project)).toBe("Upstream only.");
  await runCommand("untrust");
  expect(await getBlockReason(project, "vendor/a", ".worktrees/w")).toBeUndefined();
});

describeOnPiVersions("a failed guard", (createProject) => {
  test("blocks until the model has repaired ai.json and the session reloads; rules match in a nested worktree", async () => {
    const project = createProject({
      ...createFiles(listed, messageGuard),
      [`${listed}/manifest.json`]: { name: "acme", capabilities: [messageGuard, { kind: "rule", file: "lib.md" }] },
      [`${listed}/lib.md`]: "---\npaths: lib/**\n---\nKeep lib small.",
    });
    for (const args of [["init"], ["commit", "--allow-empty", "-m", "Add"], ["worktree", "add", ".worktrees/w"]])
      runGit(project.root, ...args);
    const writeFile = (path: string) => call("write", { path, content: JSON.stringify(config) });
    const { results } = await project.run({
      script: [writeFile(".worktrees/w/lib/a"), writeFile(".worktrees/w/vendor/a")],
    });
    expect(results.map(({ text }) => text)).toEqual([
      expect.stringContaining("Keep lib small."),
      expect.stringContaining("Upstream only."),
    ]);

    project.write({ [aiJson]: JSON.stringify(config).replace(",", " ") });
    const pi = await project.start({
      script: ({ messages }) => (messages.at(-1).role === "user" ? writeFile(messages.at(-1).text) : "Done."),
    });
    await pi.prompt("vendor/a");
    await pi.prompt(aiJson);
    await pi.command("/cratis enable acme");
    await pi.prompt("vendor/a");
    expect(pi.results.map(({ text }) => text)).toEqual([
      expect.stringMatching(/acme\/vendor COULD NOT RUN.*ai\.json:1: .*comma expected\. Correct the JSON/),
      expect.stringContaining("Successfully wrote"),
      expect.stringContaining("Upstream only."),
    ]);
  });
});
