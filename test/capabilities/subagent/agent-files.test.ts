import * as fc from "fast-check";
import { expect, test } from "vitest";
import { listAgents } from "../../../capabilities/subagent/agents.ts";
import { selectTools } from "../../../capabilities/subagent/allowlist.ts";
import { chooseModel } from "../../../capabilities/subagent/model.ts";
import { readMarkdown } from "../../../host/base/markdown.ts";
import { agent } from "../../../host/kinds/agent.ts";
import { createTestProject } from "../../support/project.ts";

function parseAgent(frontMatter: string, name = "a.md") {
  const file = createTestProject({ [name]: `---\n${frontMatter}\n---\nBody.` }).path(name);
  return agent.describeMarkdown(readMarkdown(file), { entry: { kind: "agent", file }, stem: "a", fromGlob: true });
}

const servers = [{ plugin: "acme", localId: "db" }];

test.each([
  ["tools: Read, Glob, MultiEdit, BASH, PowerShell", "read find edit bash powershell"],
  ["tools: Read Grep", "read grep"],
  ["description: Checks.\ntools:read, grep\ndisallowedTools:grep", "read"],
  ["tools:\n\t- read\n\t- grep\ndisallowed-tools: GREP", "read"],
  ["tools:\n  - read\n  - 7\n  - playwright_browser_click", "read playwright_browser_click"],
  ["tools: *", "read bash edit write grep find ls"],
  ["tools: none", ""],
  ["tools: []", ""],
  ["tools:", ""],
  ["tools: false", ""],
  ["tools: +grep, -write", "", ["+grep", "-write"]],
  [
    "tools: Read, Bash(git diff:*), Agent(a, write, b), ext:x",
    "read",
    ["Bash(git diff:*)", "Agent(a, write, b)", "ext:x"],
  ],
  [
    "tools: read, bash, write\ndisallowedTools: Write, Bash(rm:*)",
    "read",
    ["Bash (all of it, because the file denies Bash(rm:*))"],
  ],
  ["tools: read, db_*\nexcludeTools: db_drop", "read", ["db_*"]],
  ["tools: read, cratis_tools\nexcludeTools: db_drop", "read"],
  ["tools: bash, powershell, cratis_tools\nexcludeTools: bash", "cratis_tools"],
  ["tools: ['codebase', 'search', 'edit/editFiles', 'runCommands']", "read grep find ls edit write bash"],
  [
    "tools: [read/terminalSelection, changes, Microsoft Docs]",
    "git_diff",
    ["read/terminalSelection", "Microsoft Docs"],
  ],
  ["tools: [read_file, grep_search, replace, run_shell_command]", "read grep edit bash"],
  [
    "tools: [mcp__plugin_acme_db__a, db/b, mcp_db_c, db/*, mcp__own, other/*]",
    "db_a db_b db_c db_* mcp__own__*",
    ["other/*"],
  ],
  ["tools: { '*': false, read: true }", "read"],
  ["permission: { '*': deny, glob: allow }", "find"],
  ["permission: deny", ""],
])("%j gives the allowlist %j", (frontMatter, tools, unavailable = []) => {
  const selection = selectTools(parseAgent(frontMatter), servers, []);
  expect(selection).toMatchObject({ isAllowlist: true, requested: tools.match(/\S+/g) ?? [], unavailable });
});

test.each([
  ["name: a", []],
  ["tools: true", []],
  ["disallowed_tools: write, edit", ["write", "edit", "subagent"]],
  ["tools: { write: false, task: true }", ["write"]],
  ["permission: { edit: deny, bash: { '*': allow }, doom_loop: ask }", ["edit", "write", "subagent"]],
  [
    "permission: { bash: ask }",
    ["bash", "powershell", "subagent"],
    ["bash (all of it, because the file denies bash(ask))"],
  ],
  [
    "permission: { bash: { 'rm *': deny } }",
    ["bash", "powershell", "subagent"],
    [expect.stringContaining("denies bash(patterns)")],
  ],
  ["disallowedTools: mcp__db", ["db_*", "cratis_tools", "subagent"]],
])("%j gives the default tools without %j", (frontMatter, denied, unavailable = []) => {
  expect(selectTools(parseAgent(frontMatter), servers, [])).toMatchObject({ isAllowlist: false, denied, unavailable });
});

const conditional = "not in Pi, unless an extension or MCP server adds them";

test.each([
  ["name: a", "all tools"],
  ["tools: []", "the tools: none"],
  ["tools: Read, Glob, MultiEdit, Edit, Task", "the tools: read, find, edit, subagent"],
  ["tools: Read, WebFetch, TodoWrite, Bash(git log:*)", `the tools: read (${conditional}: WebFetch, TodoWrite)`],
  ["tools: [runCommands, db/query]", `the tools: bash (${conditional}: db/query)`],
  ["tools: Read, Write, Bash\ndisallowedTools: Write, Bash(rm:*)", "the tools: read"],
])("the consent prompt describes %j as %j", (frontMatter, expected) => {
  expect(agent.describeExecution(parseAgent(frontMatter))).toBe(`can be given tasks, with ${expected}`);
});

test("an agent is disabled by any spelling of a boolean", () => {
  const disabling = ["enabled: false", "enabled: No", 'enabled: "false"', "disabled: yes", "disable: 'true'"];
  const others = ["name: a", "enabled: yes", "disabled: no"];
  expect([...disabling, ...others].filter((line) => parseAgent(line).disabled)).toEqual(disabling);
});

test("Copilot's edit also creates files, and PowerShell replaces bash where the session has only that", () => {
  const copilotAgent = parseAgent("tools: [edit, execute]", "a.agent.md");
  expect(selectTools(copilotAgent, [], ["powershell"]).requested).toEqual(["edit", "write", "powershell"]);
});

test.each([
  ["model: sonnet", "own/claude-sonnet-4-10", undefined, ["info"]],
  ["model: opus\neffort: high", "other/anthropic/claude-opus-5", "high", ["info"]],
  ["model: [Missing 1, Claude Sonnet 4.5 (copilot)]", "own/claude-sonnet-4-5", undefined, ["info"]],
  ["model: other/claude-sonnet-5:low", "other/claude-sonnet-5", "low", []],
  ["model: haiku", "own/parent", "medium", ["warning"]],
  ["model: inherit\nthinking: false", "own/parent", "off", []],
  ["thinking: deep", "own/parent", "medium", ["warning"]],
])("%j selects %s", (frontMatter, expected, thinking, levels) => {
  const available = [
    ...["claude-sonnet-4-5-20250929", "claude-sonnet-4-5", "claude-sonnet-4-10"].map((id) => ({ provider: "own", id })),
    ...["claude-sonnet-5", "anthropic/claude-opus-5"].map((id) => ({ provider: "other", id })),
  ];
  const parent = { model: { provider: "own", id: "parent" }, thinking: "medium" };
  const choice = chooseModel(parseAgent(frontMatter), available, parent);
  expect([`${choice.model.provider}/${choice.model.id}`, choice.thinking]).toEqual([expected, thinking]);
  expect(choice.notices.map(({ level }) => level)).toEqual(levels);
});

test("the list of agents does not grow with the number of plugins", () => {
  const agents = Array.from({ length: 500 }, (_, index) => ({ name: `a${index}`, plugin: "x", description: "" }));
  const rows = listAgents([...agents, { name: "own", plugin: "subagent", description: "" }], "a499").split("\n");
  expect(rows).toHaveLength(27);
  expect([rows[1], rows[2], rows[26]]).toEqual(["- a499", "- own", expect.stringMatching(/^476 more.*cratis_tools/)]);
});

test("an allowlist includes bash only if the agent names it, and has no +name or -name entry", async () => {
  const piece = fc.constantFrom("bash", "read", "+", "-", "*", "(", ")", ":", ",", " ", "Task", "constructor");
  const name = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));
  const names = fc.array(name.filter((toolName) => !["bash", "bash*", "*"].includes(toolName)));
  const property = fc.property(names, (tools) => {
    const allowed = selectTools({ tools, addedTools: [], deniedTools: [] }, [], []).requested;
    expect(allowed.filter((toolName) => /^[-+*]|,|^bash\*?$/.test(toolName))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("agent files written for other tools load without problems", async () => {
  const project = createTestProject();
  const description = "Use it after edits. Examples: <example>Context: a change.\\nuser: 'Review'</example>";
  const files = {
    "agents/claude.md": `---\nname: claude\ndescription: ${description}\nmodel: inherit\ncolor: red\n---\nReview.`,
    "agents/bare.md": "\uFEFF---\r\ntools: *\r\nmodel: [a, b]\r\n---\r\nWork.",
    "agents/Explore.md": "---\nenabled: false\n---\n",
    "agents/plain.md": "# Plain\n\nYou check plans.",
    "agents/README.md": "# Our agents\n",
  };
  project.write(files, project.agentDir);
  const { capabilities, problems } = JSON.parse((await project.cli("status", "--json")).stdout);
  expect(problems).toEqual([]);
  const userAgents = capabilities.filter(({ id }) => id.startsWith("subagent/user/"));
  expect(Object.fromEntries(userAgents.map(({ id, active }) => [id.split("/")[2], active]))).toEqual({
    claude: true,
    bare: true,
    plain: true,
    Explore: false,
  });
  expect(parseAgent(`description: ${description}\nmodel: inherit`)).toMatchObject({ description, model: undefined });
});

test.each([
  ["a comment", "<!-- MIT\n--- -->\n\n<!-- Generated -->\n---\ntools: read\n---\nBody.", ["read"]],
  ["a code fence", "````chatagent\n---\ntools: read\n---\nBody.\n````", ["read"]],
  ["a comment and a horizontal rule", "<!-- MIT -->\n---\nSome text\n---\nBody.", undefined],
])("front matter is found after %s only if it starts with a key", (_name, text, expected) => {
  const file = createTestProject({ "a.md": text }).path("a.md");
  const context = { entry: { kind: "agent", file }, stem: "a", fromGlob: true };
  expect(agent.describeMarkdown(readMarkdown(file), context).tools).toEqual(expected);
});
