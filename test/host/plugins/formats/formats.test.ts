import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createLaunchOptions } from "../../../../host/kinds/mcp-server/launch.ts";
import { bindOptions, createRedactor } from "../../../../host/kinds/mcp-server/variables.ts";
import { readMarketplace } from "../../../../host/plugins/formats/marketplace.ts";
import { readMarkdownBody } from "../../../../host/runtime/markdown-body.ts";
import { runGit } from "../../../support/git.ts";
import { createTestProject } from "../../../support/project.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";
import { addPrefix, createSkill, loadFiles } from "./support.ts";

const aiJson = ".cratis/ai.json";
const manifest = ".claude-plugin/plugin.json";
const marketplace = ".claude-plugin/marketplace.json";
const createHooks = (command: string) => ({ Stop: [{ hooks: [{ type: "command", command }] }] });

describe("a Claude Code plugin", () => {
  test("gives each component or a problem, and a bad one leaves the others on", () => {
    const hooks = [
      { type: "command", command: "check", timeout: 1.5, if: "Bash(git *)" },
      { type: "prompt" },
      { type: "command" },
    ];
    const { name, ids, problemFiles, getCapability } = loadFiles({
      [manifest]: { name: "My Tools", lspServers: { go: {} } },
      "skills/a/SKILL.md": "# Formats dates\n!`date`",
      "agents/team/b.md": "---\ndescription: B\n---\nText.",
      "commands/git/push.md": "Push.",
      "hooks/hooks.json": { hooks: { PreToolUse: [{ matcher: "Bash", hooks }], Notification: [] } },
      ".mcp.json": {
        "my.db": { command: "${CLAUDE_PLUGIN_ROOT}/db", args: ["$$", "${A:-b}"] },
        old: { type: "sse", url: "https://example.com" },
        bad: { args: 1 },
        ws: { type: "ws" },
      },
      "output-styles/terse.md": "Text.",
    });
    expect([name, ids]).toEqual([
      "My-Tools",
      ["skills/a", "agents/team/b", "commands/git/push", "pre-tool-use-hook", "my-db", "old"],
    ]);
    expect(problemFiles.toSorted()).toEqual([
      "invalid-value .mcp.json",
      "invalid-value hooks/hooks.json",
      `unsupported-component ${manifest}`,
      "unsupported-component .mcp.json",
      "unsupported-component hooks/hooks.json",
      "unsupported-component hooks/hooks.json",
      "unsupported-component output-styles",
      "unsupported-component skills/a/SKILL.md",
    ]);
    expect(ids.map(getCapability)).toMatchObject([
      { description: "Formats dates" },
      { kind: "agent" },
      { name: "git:push" },
      { event: "tool_call", protocol: "claude-code", timeoutMs: 1500, claude: { matcher: "Bash", if: "Bash(git *)" } },
      { command: "${pluginRoot}/db", args: ["$$$$", "${A:-b}"] },
      { transport: "sse" },
    ]);
  });

  test("follows path overrides and inline definitions", () => {
    const { ids, problemFiles } = loadFiles({
      [manifest]: {
        commands: ["./extra", "./one.md", "../out.md", "./missing"],
        skills: ["./more/b", "./skills/a"],
        hooks: ["./hooks/hooks.json", { hooks: createHooks("b") }],
        mcpServers: { db: { command: "db" } },
      },
      ...Object.fromEntries(["commands/replaced.md", "extra/x.md", "one.md"].map((file) => [file, "Text."])),
      "skills/a/SKILL.md": createSkill("a"),
      "more/b/SKILL.md": createSkill("b"),
      "hooks/hooks.json": { hooks: createHooks("a") },
    });
    expect(ids).toEqual(["skills/a", "skills/b", "commands/x", "commands/one", "stop-hook", "stop-hook-2", "db"]);
    expect(problemFiles).toEqual([
      `outside-plugin ${manifest}`,
      `missing-file ${manifest}`,
      "questionable-setting commands/replaced.md",
    ]);
  });

  test("turns userConfig into options, and expands all but secrets in Markdown", async () => {
    const userConfig = { tone: { type: "string", default: "calm" }, token: { type: "string", sensitive: true } };
    const { getCapability, config, project } = await loadTestWorkspace({
      [aiJson]: { plugins: ["./acme"], capabilities: { acme: { tone: "dry", token: "secret" } } },
      [`acme/${manifest}`]: {
        userConfig,
        mcpServers: { db: { command: "db", args: ["${user_config.token}", "${CLAUDE_PROJECT_DIR}"] } },
      },
      "acme/skills/a/SKILL.md": createSkill(
        "a",
        "${user_config.tone} ${user_config.token} ${CLAUDE_PLUGIN_ROOT} ${HOME}",
      ),
    });
    const { capability, options } = getCapability("acme/skills/a");
    const root = project.path("acme").replaceAll("\\", "/");
    expect(readMarkdownBody(capability, config, options)).toBe(`dry \${user_config.token} ${root} \${HOME}`);
    const server = getCapability("acme/db");
    expect(createLaunchOptions(bindOptions(server), config).args).toEqual(["secret", config.projectRoot]);
    expect(createRedactor(server).redactText("a secret")).toBe("a <token>");
  });

  test("reports a required userConfig value that is missing, and the front matter that Pi does not apply", async () => {
    const createFile = (frontMatter: string) => `---\n${frontMatter}\n---\nText.`;
    const userConfig = { token: { type: "string", required: true }, tone: { required: true, default: "calm" } };
    const { problems, project, runCommand } = await loadTestWorkspace({
      [aiJson]: { plugins: ["./acme"] },
      [`acme/${manifest}`]: { userConfig, mcpServers: { db: { command: "db" } } },
      "acme/commands/push.md": createFile("model: haiku\nallowed-tools: Bash(git push:*)"),
      "acme/commands/plain.md": createFile("model: inherit"),
      "acme/skills/a/SKILL.md": createFile("context: fork"),
      "acme/agents/b.md": createFile("model: haiku\npermissionMode: plan"),
    });
    expect(problems.map(({ cause }) => cause).toSorted()).toEqual([
      'Pi does not support "context" in front matter.',
      'Pi does not support "model", "allowed-tools" in front matter.',
      'Pi does not support "permissionMode" in front matter.',
      'acme requires the option "token", which has no valid value.',
    ]);
    project.write({ [aiJson]: { plugins: ["./acme"], capabilities: { acme: { token: "secret" } } } });
    expect(await runCommand("validate")).toMatchObject({ failed: false });
  });

  test.each([
    ["acme", "commands/push.md", "prompt"],
    ["commands", "push.md", "prompt"],
    [".claude/commands", "push.md", "prompt"],
    [".claude/skills", "push/SKILL.md", "skill"],
    [".claude/agents", "push.md", "agent"],
    ["collection", "push/SKILL.md", "skill"],
    ["conventions", "push.md", "rule"],
  ])("%s with only %s gives a %s", (directory, file, kind) => {
    expect(loadFiles({ [file]: createSkill("push") }, { directory }).capabilities).toMatchObject([{ kind }]);
  });
});

describe("a marketplace", () => {
  test("lists each kind of source, and skips an invalid item", () => {
    const sha = "a".repeat(40);
    const sources = [
      "a",
      { source: "github", repo: "acme/b", ref: "v1" },
      { source: "git-subdir", url: "https://example.com/c.git", path: "c", sha },
      { source: "npm", package: "d", version: "^1" },
      { source: "pip" },
      "./../f",
      { source: "url" },
    ];
    const plugins = sources.map((source, index) => ({ name: `p${index}`, source }));
    const project = createTestProject({ [marketplace]: { metadata: { pluginRoot: "./plugins" }, plugins } });
    const { plugins: items, problems } = readMarketplace(project.root);
    expect(items.map(({ source }) => source)).toMatchObject([
      { type: "relative", directory: project.path("plugins/a") },
      { type: "git", url: "https://github.com/acme/b", ref: "v1" },
      { type: "git", url: "https://example.com/c.git", path: "c", commit: sha },
      { type: "npm", name: "d", version: "^1" },
      { type: "unsupported" },
    ]);
    expect(problems.map(({ code }) => code)).toEqual(["outside-plugin", "invalid-value"]);
  });

  test("gives its own plugins, qualifies their shared names, and needs new consent for a changed inline hook", async () => {
    const createMarketplace = (command: string) => ({
      [`shop/${marketplace}`]: {
        plugins: [
          { name: "a", source: "./a", hooks: createHooks(command) },
          { name: "b", source: "./b" },
        ],
      },
    });
    const content = {
      "skills/setup/SKILL.md": createSkill("setup"),
      "commands/go.md": "Go.",
      "agents/helper.md": createSkill("helper"),
    };
    const { project, runCommand } = await loadTestWorkspace({
      [aiJson]: { plugins: ["./shop"] },
      ...createMarketplace("one"),
      ...addPrefix("shop/a", content),
      ...addPrefix("shop/b", content),
    });
    await runCommand("trust");
    const { plan, problems } = await loadTestWorkspace(project);
    const names = plan.capabilities.flatMap(({ active, capability: { origin, name, id } }) =>
      active && origin === "project" ? (name ?? id) : [],
    );
    expect([names, problems]).toEqual([
      ["a-setup", "a:helper", "a:go", "a/stop-hook", "b-setup", "b:helper", "b:go"],
      [],
    ]);
    project.write(createMarketplace("two"));
    expect((await loadTestWorkspace(project)).getCapability("a/stop-hook").active).toBe(false);
  });
});

test("a Gemini CLI extension gives its context with imports, commands and servers", () => {
  const { ids, problemFiles, getCapability } = loadFiles({
    "gemini-extension.json": {
      name: "acme",
      settings: [{ name: "Key", envVar: "ACME_KEY" }],
      mcpServers: {
        a: { command: "node", args: ["${extensionPath}${/}a.js"], env: { B: "$B" } },
        b: { httpUrl: "https://example.com/sse" },
      },
      excludeTools: ["run_shell_command"],
    },
    "GEMINI.md": "@./docs/more.md\n@../private.md",
    "docs/more.md": "@../GEMINI.md",
    "commands/git/log.toml": 'description = "Log"\nprompt = "!{git log}"',
    "commands/broken.toml": "prompt = ",
  });
  expect(ids).toEqual(["context", "context-2", "commands/git/log", "a", "b"]);
  expect(problemFiles).toEqual([
    expect.stringMatching(/^outside-plugin/),
    "unsupported-component gemini-extension.json",
    "invalid-value commands/broken.toml",
  ]);
  expect(ids.slice(2).map(getCapability)).toMatchObject([
    { name: "git:log", shellCommands: ["git log"] },
    { args: ["${pluginRoot}/a.js"], env: { B: "${B}", ACME_KEY: "${ACME_KEY:-}" } },
    { transport: "http" },
  ]);
});

describe("project files", () => {
  const rules = {
    "always.mdc": "---\nalwaysApply: true\n---\nText.",
    "root.mdc": "---\nglobs: /*\n---\nText.",
    "types.mdc": "---\nglobs: *.ts\n---\nText.",
    "asked.mdc": "---\ndescription: For migrations\n---\nText.",
  };

  test("init offers them and lists them, and nested rules apply in their own directory", async () => {
    const { project, runCommand } = await loadTestWorkspace({
      [aiJson]: '{ "plugins": [\n  "./team" // ours\n] }',
      "team/rules/a.md": "Text.",
      ...Object.assign({}, ...["", "apps/web/", "apps/api/"].map((scope) => addPrefix(`${scope}.cursor/rules`, rules))),
      ".claude/settings.json": { hooks: createHooks("check"), permissions: {} },
      ".github/copilot-instructions.md": "Text.",
      ".mcp.json": { mcpServers: { db: { command: "db" } } },
    });
    expect((await runCommand("init")).text).toContain(
      ": .claude, .cursor, .github, .mcp.json, ./apps/api/.cursor, ./apps/web/.cursor\n",
    );
    await runCommand("init", "--project-files");
    expect((await runCommand("init")).text).not.toContain("other agents");
    expect(project.read(aiJson)).toContain("// ours");
    await runCommand("trust");
    project.write({ "src/unrelated.ts": "" });

    const { getCapability, problems } = await loadTestWorkspace(project);
    expect(problems).toMatchObject([{ code: "unsupported-component", cause: expect.stringContaining("permissions") }]);
    const getPaths = (plugin: string) =>
      ["always", "root", "types"].map((name) => getCapability(`${plugin}/rules/${name}`).capability.paths);
    expect(getPaths("cursor")).toEqual([undefined, ["/*"], ["**/*.ts"]]);
    expect(getPaths("apps-web-cursor")).toEqual([["apps/web/**"], ["apps/web/*"], ["apps/web/**/*.ts"]]);
    expect(getCapability("cursor/rules/asked").capability).toMatchObject({
      manual: true,
      description: "For migrations",
    });
    const ids = [
      "team/rules/a",
      "apps-api-cursor/rules/always",
      "claude/stop-hook",
      "github/copilot-instructions",
      "mcp/db",
    ];
    expect(ids.filter((id) => !getCapability(id).active)).toEqual([]);
  });

  test.each([
    ["settings.json", { hooks: createHooks("new") }],
    ["commands/new.md", "!`new`"],
  ])("a new %s ends consent even if Git ignores it", async (file, content) => {
    const project = createTestProject({
      [aiJson]: { plugins: [".claude"] },
      ".claude/commands/old.md": "!`old`",
      ".gitignore": `.claude/${file}`,
    });
    runGit(project.root, "init");
    await (await loadTestWorkspace(project)).runCommand("trust");
    project.write({ [`.claude/${file}`]: content });
    expect((await loadTestWorkspace(project)).plan.consent).toMatchObject([{ granted: false }]);
  });

  test("init turns off the packaged corpus beside an older one, and does not offer the links to it", async () => {
    const project = createTestProject({
      ".ai/rules/general.md": "Cratis rules.",
      ".ai/skills/a/SKILL.md": createSkill("a"),
      ".agents/.keep": "",
      ".claude/.keep": "",
    });
    for (const link of [".agents/skills", ".claude/skills"])
      symlinkSync(project.path(".ai/skills"), project.path(link), "junction");
    const { text } = await (await loadTestWorkspace(project)).runCommand("init");
    expect([text.includes("older Cratis corpus from .ai"), text.includes("other agents")]).toEqual([true, false]);
    expect((await loadTestWorkspace(project)).listActiveIds("cratis/")).toEqual([]);
  });
});
