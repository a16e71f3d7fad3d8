import { existsSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Runtime } from "../../../host/runtime/runtime.ts";
import { runGit } from "../../support/git.ts";
import { createPluginFiles } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const directory = ".cratis/capabilities/acme";
const described = (text: string) => `---\ndescription: Helps.\n---\n${text}`;
const entries = [
  { kind: "service", id: "run", module: "./run.ts" },
  { kind: "mcp-server", id: "db", command: "node", args: ["rules/script.md"] },
  { kind: "rule", file: "rules/*.md" },
  { kind: "skill", file: "skills/*/SKILL.md" },
  { kind: "agent", file: "agents/*.md" },
];
const pluginFiles = {
  "run.ts": "export default (name) => import(name);",
  "rules/tone.md": "Be brief.",
  "rules/script.md": "1",
  "skills/a/SKILL.md": described("Text."),
  "agents/a.md": described("Text."),
  "out/built.js": "1",
  "__pycache__/a.pyc": "1",
};

async function createTrustedProject() {
  const { project, runCommand } = await loadTestWorkspace({
    ".gitignore": "out/\nnode_modules/\n*.log\n",
    ...createPluginFiles("acme", entries, pluginFiles),
  });
  runGit(project.root, "init");
  await runCommand("trust");
  return {
    project,
    runCommand,
    writeFiles: (files) => project.write(files, project.path(directory)),
    isActive: async () => (await loadTestWorkspace(project)).getCapability("acme/run").active,
    async startSession() {
      const workspace = await loadTestWorkspace(project);
      const runtime = new Runtime(workspace, () => {});
      return () => runtime.loadFunction(workspace.getCapability("acme/run"));
    },
  };
}

test.each([
  [".DS_Store", true],
  ["__pycache__/a.pyc", true],
  ["server é.log", true],
  ["out/new.js", true],
  ["rules/tone.md", true],
  ["rules/new.md", true],
  ["skills/a/references/new.md", true],
  ["new.js", false],
  ["out/built.js", false],
  ["rules/script.md", false],
  ["skills/a/scripts/new.py", false],
  ["agents/a.md", false],
  ["agents/new.md", false],
])("consent after a write to %s holds: %s", async (name, expected) => {
  const { writeFiles, isActive } = await createTrustedProject();
  writeFiles({ [name]: described("Other text.") });
  expect(await isActive()).toBe(expected);
});

test.each(["out/new.js", "__pycache__/b.pyc"])("a new file %s that Git tracks ends consent", async (name) => {
  const { project, writeFiles, isActive } = await createTrustedProject();
  writeFiles({ [name]: "" });
  runGit(project.path(directory), "add", "--force", name);
  expect(await isActive()).toBe(false);
});

test("Git runs once for a change, and without the repository's fsmonitor program", async () => {
  const { project, writeFiles, isActive } = await createTrustedProject();
  runGit(project.root, "add", ".gitignore");
  runGit(project.root, "config", "core.fsmonitor", "git init monitor; :");
  writeFiles({ "a.log": "" });
  rmSync(project.path(`${directory}/out`), { recursive: true });
  expect(await isActive()).toBe(true);
  expect(existsSync(project.path("monitor"))).toBe(false);
  vi.stubEnv("PATH", "");
  expect(await isActive()).toBe(true);
  writeFiles({ "b.log": "" });
  expect(await isActive()).toBe(false);
});

test("a module cannot import an ignored file or package until consent covers it", async () => {
  const { writeFiles, runCommand, startSession } = await createTrustedProject();
  writeFiles({ "out/new.js": "exports.value = 1;", "node_modules/added/index.js": "exports.value = 1;" });
  const names = ["./out/new.js", "added"];
  const importBefore = await (await startSession())();
  for (const name of names) await expect(importBefore(name)).rejects.toThrow("[needs-consent]");
  expect((await runCommand("trust")).text).toContain("out/new.js is new");
  const importAfter = await (await startSession())();
  for (const name of names) expect((await importAfter(name)).value).toBe(1);
});

test("a running session sees untrust, before and after it has imported a module", async () => {
  const { runCommand, startSession } = await createTrustedProject();
  const [loadImported, loadFirstTime] = [await startSession(), await startSession()];
  await loadImported();
  await runCommand("untrust");
  for (const load of [loadImported, loadFirstTime]) await expect(load()).rejects.toThrow("consent was withdrawn");
});
