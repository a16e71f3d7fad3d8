import { expect, test } from "vitest";
import { toClaudeToolNames } from "../../../../host/base/claude-tools.ts";
import { runGit } from "../../../support/git.ts";
import { createPluginFiles, createTestProject } from "../../../support/project.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";
import { loadFiles } from "./support.ts";

const aiJson = ".cratis/ai.json";
const createMarketplace = (directory: string, name: string) => ({
  [`${directory}/.claude-plugin/marketplace.json`]: { name, plugins: [{ name: "review", source: "./review" }] },
  [`${directory}/review/commands/check.md`]: `From ${directory}.`,
});

test("plugins of one name from different origins all load, and a second copy of one marketplace does not", async () => {
  const { project, runCommand } = await loadTestWorkspace({
    [aiJson]: { plugins: ["./a", "./copy", "./vendor/review"] },
    ...createMarketplace("a", "first"),
    ...createMarketplace("copy", "first"),
    ...createMarketplace("b", "Acme Tools"),
    "vendor/review/gemini-extension.json": { name: "review", mcpServers: { db: { command: "db" } } },
    "vendor/review/commands/other.toml": 'prompt = "Other."',
  });
  expect((await runCommand("add", project.path("b"))).text).toContain("review-acme-tools: 1 prompt");
  const { listActiveIds, getCapability, problemLocations } = await loadTestWorkspace(project);
  expect(listActiveIds("review")).toEqual(["/commands/check", "-vendor/commands/other", "-acme-tools/commands/check"]);
  expect(getCapability("review-acme-tools/commands/check").capability.name).toBe("review-acme-tools:check");
  // Its hooks' matchers use the name that it declares.
  expect(toClaudeToolNames("db_query", [getCapability("review-vendor/db").capability])[0]).toBe(
    "mcp__plugin_review_db__query",
  );
  expect(problemLocations).toEqual(["duplicate-name copy/review:"]);
});

test("Claude Code's local state keeps the consent to .claude, and a hook's script does not", async () => {
  const project = createTestProject({
    [aiJson]: { plugins: [".claude"] },
    ".claude/settings.json": { hooks: { Stop: [{ hooks: [{ type: "command", command: "sh .claude/stop.sh" }] }] } },
    ".claude/stop.sh": "true",
    ".claude/settings.local.json": { permissions: { allow: [] } },
  });
  runGit(project.root, "init");
  await (await loadTestWorkspace(project)).runCommand("trust");
  project.write({ ".claude/settings.local.json": { permissions: { allow: ["Read"] } }, ".claude/loop.local.md": "1" });
  expect((await loadTestWorkspace(project)).listActiveIds("claude/")).toEqual(["stop-hook"]);
  project.write({ ".claude/stop.sh": "false" });
  expect((await loadTestWorkspace(project)).listActiveIds("claude/")).toEqual([]);
});

test("a misspelled profile and a file that a path-guidance glob skips are reported", async () => {
  const entries = [
    { kind: "path-guidance", file: "guides/*.md" },
    { kind: "rule", file: "guides/shared.md" },
    { kind: "rule", file: "rules/*.md" },
  ];
  const { listActiveIds, problems } = await loadTestWorkspace(
    createPluginFiles("acme", entries, {
      "guides/scoped.md": "---\npaths: src/**\n---\nText.",
      "guides/shared.md": "Text.",
      "guides/unscoped.md": "Text.",
      "guides/README.md": "Text.",
      "rules/typo.md": "---\nprofile: aplication\n---\nText.",
    }),
  );
  expect(listActiveIds("acme/")).toEqual(["scoped", "shared"]);
  expect(problems).toMatchObject([
    { code: "unknown-profile", file: expect.stringMatching(/typo\.md$/), fix: 'Did you mean "application"?' },
    { code: "questionable-setting", file: expect.stringMatching(/unscoped\.md$/) },
  ]);
});

test("a file that a path override leaves out is reported", () => {
  const { ids, problemFiles } = loadFiles({
    ".claude-plugin/plugin.json": { name: "acme", commands: ["./commands/a.md", "./commands/git"], agents: "./agents" },
    "commands/a.md": "A.",
    "commands/b.md": "B.",
    "commands/git/c.md": "C.",
    "agents/d.md": "---\ndescription: D\n---\nD.",
  });
  expect(ids).toEqual(["agents/d", "commands/a", "commands/c"]);
  expect(problemFiles).toEqual(["questionable-setting commands/b.md"]);
});
