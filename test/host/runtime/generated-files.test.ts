import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { addToListing } from "../../../host/kinds/skill/listing.ts";
import { isIndexedSkill } from "../../../host/plan/skill-index.ts";
import { getSkillCopyPath } from "../../../host/plan/skill-location.ts";
import { prepareCommandDirectory } from "../../../host/runtime/command-directory.ts";
import { Reporter } from "../../../host/runtime/reporter.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

async function createRuntime(projectFiles = {}) {
  const workspace = await loadTestWorkspace(projectFiles);
  return { workspace, reporter: new Reporter(() => undefined, new AbortController().signal) };
}

/** Makes writes below `directory` fail, for a privileged user and on Windows too. */
function replaceWithFile(directory: string) {
  rmSync(directory, { recursive: true });
  writeFileSync(directory, "");
}

test("a command directory's corrupt and missing files are rewritten, and a failed write is reported", async () => {
  const runtime = await createRuntime();
  const files = [
    ["a.md", "First."],
    ["b/SKILL.md", "Second."],
  ];
  const [directory] = prepareCommandDirectory("prompts", files, runtime);
  writeFileSync(join(directory, "a.md"), "Other.");
  rmSync(join(directory, "b"), { recursive: true });
  expect(prepareCommandDirectory("prompts", files, runtime)).toEqual([directory]);
  expect(files.map(([path]) => [path, readFileSync(join(directory, path), "utf8")])).toEqual(files);

  replaceWithFile(join(directory, "b"));
  expect(prepareCommandDirectory("prompts", files, runtime)).toEqual([]);
  expect(runtime.reporter.problems).toMatchObject([{ code: "unwritable-cache", file: join(directory, "b/SKILL.md") }]);
});

test("the index omits a skill whose copy cannot be written", async () => {
  const runtime = await createRuntime({
    ".cratis/ai.json": { plugins: ["./team"] },
    "team/.claude-plugin/plugin.json": { name: "team" },
    "team/skills/copied/SKILL.md": "---\ndescription: Has a placeholder.\n---\n${CLAUDE_PLUGIN_ROOT}",
    "team/skills/plain/SKILL.md": "---\ndescription: Has none.\n---\nText.",
  });
  const { plan, config } = runtime.workspace;
  const skills = plan.capabilities.filter(isIndexedSkill).filter(({ capability }) => capability.plugin === "team");
  const listIndexedNames = async () => {
    const handlers = {};
    const pi = {
      on: (event, handler) => Object.assign(handlers, { [event]: handler }),
      getCommands: () => [],
      getActiveTools: () => ["read"],
    };
    addToListing(skills, { pi, runtime: { ...runtime }, toolbox: {} });
    const { systemPrompt } = await handlers.before_agent_start({ systemPrompt: "", systemPromptOptions: {} }, {});
    return systemPrompt.match(/(?<=^- )\w+/gm).sort();
  };
  expect(await listIndexedNames()).toEqual(["copied", "plain"]);
  const copied = skills.find(({ capability }) => capability.name === "copied");
  replaceWithFile(dirname(getSkillCopyPath(copied.capability, config)));
  expect(await listIndexedNames()).toEqual(["plain"]);
  expect(runtime.reporter.problems).toMatchObject([{ code: "unwritable-cache" }]);
});
