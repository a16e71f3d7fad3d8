import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toClaudeToolNames, toPiToolNames } from "../../../../host/base/claude-tools.ts";
import { createLaunch } from "../../../../host/kinds/hook/claude/launch.ts";
import { matchesRule, matchesTool } from "../../../../host/kinds/hook/claude/match.ts";
import { parseOutput } from "../../../../host/kinds/hook/claude/output.ts";
import { toClaudeCalls } from "../../../../host/kinds/hook/claude/tool-calls.ts";
import { activateSettleHooks } from "../../../../host/kinds/hook/continuations.ts";
import { validateHook } from "../../../../host/kinds/hook/validate.ts";
import { Statistics } from "../../../../host/runtime/statistics.ts";
import { ToolHooks } from "../../../../host/runtime/tool-hooks/tool-hooks.ts";
import { createTestProject } from "../../../support/project.ts";
import { createTestRuntime } from "../../runtime/support.ts";

const servers = [
  { plugin: "acme", localId: "db" },
  { plugin: "acme", localId: "db_admin" },
];

test.each([
  [undefined, "bash", true],
  ["Edit|Write", "write", true],
  ["Edit, Write", "write", true],
  ["MultiEdit", "edit", true],
  ["Task", "subagent", true],
  ["Writ", "write", false],
  ["write", "write", false],
  ["^Ba.*", "bash", true],
  ["mcp__db__.*", "db_query", true],
  ["mcp__db__.*", "db_admin_list", false],
  ["mcp__plugin_acme_db__run-query", "db_run_query", true],
  ["mcp__native__read", "mcp__native__read", true],
])("the matcher %j for the tool %s gives %s", (matcher, toolName, expected) => {
  expect(matchesTool(matcher, toolName, servers)).toBe(expected);
});

test("a server's tool names convert in both directions", async () => {
  const property = fc.property(fc.stringMatching(/^[b-z][a-z_]{0,10}$/), (tool) => {
    for (const name of toClaudeToolNames(`db_${tool}`, servers))
      expect(toPiToolNames(name, servers)).toEqual([`db_${tool}`]);
  });
  await fc.assert(property, { seed: 1 });
  expect(toPiToolNames("mcp__db", servers)).toEqual(["db_*"]);
  expect(toPiToolNames("mcp__other__read", servers)).toBeUndefined();
});

test.each([
  ["Bash(git push:*)", "bash", { command: "cd a && git push" }, true],
  ["Bash(git push *)", "bash", { command: "git pushy" }, false],
  ["Bash(git*commit*)", "bash", { command: "A=1 git -C a/b commit -m 'a\nb'" }, true],
  ["Edit(*.ts)", "write", { path: "src/a.ts" }, true],
  ["Edit(/src/**)", "edit", { path: "lib/src/a.ts" }, false],
  ["Read", "write", { path: "a" }, false],
])("the rule %s for %s %j gives %s", async (rule, toolName, input, expected) => {
  const directory = import.meta.dirname;
  expect(await matchesRule(rule, { toolName, input }, [], { cwd: directory, projectRoot: directory })).toBe(expected);
});

test.each([
  ["bash", { command: "ls", timeout: 5 }, [{ command: "ls", timeout: 5000 }]],
  ["grep", { pattern: "a", ignoreCase: true }, [{ pattern: "a", "-i": true }]],
  ["subagent", { tasks: [{ agent: "a", task: "b" }] }, [{ subagent_type: "a", prompt: "b" }]],
  ["edit", { path: "a", edits: [{ oldText: "b", newText: "c" }] }, [{ old_string: "b", new_string: "c" }]],
])("a %s call has Claude Code's arguments, and an unchanged updatedInput keeps it", (toolName, original, expected) => {
  const input = structuredClone(original);
  const calls = toClaudeCalls({ toolName, input }, import.meta.dirname);
  expect(calls.map((call) => call.input)).toMatchObject(expected);
  for (const call of calls) call.update(call.input);
  expect(input).toEqual(original);
});

test("exit code 2 blocks whatever the output is, and malformed output is a failure", async () => {
  const allow = JSON.stringify({ hookSpecificOutput: { permissionDecision: "allow" } });
  const outputs = fc.oneof(fc.string(), fc.json(), fc.constant(allow));
  await fc.assert(
    fc.property(outputs, (stdout) => parseOutput({ code: 2, stdout, stderr: "No" }).blockReason === "No"),
    { seed: 1 },
  );
  expect(() => parseOutput({ code: 0, stdout: "{decision: block}", stderr: "" })).toThrow("not valid JSON");
  expect(parseOutput({ code: 0, stdout: '{"continue":false,"stopReason":"Late"}', stderr: "" }).stopReason).toBe(
    "Late",
  );
});

test("an option is one literal argument, and never shell code", () => {
  const { root, agentDir } = createTestProject();
  const launch = (keys: object) =>
    createLaunch(
      {
        capability: { plugin: "acme", directory: root, options: {}, ...keys },
        options: { key: "$(a) $${CLAUDE_PLUGIN_ROOT}" },
      },
      { projectRoot: root, agentDir },
    );
  expect(launch({ command: "${CLAUDE_PLUGIN_ROOT}/a", args: ["${user_config.key}"] })).toMatchObject({
    command: `${root}/a`,
    args: ["$(a) ${CLAUDE_PLUGIN_ROOT}"],
  });
  expect(() => launch({ command: "echo ${user_config.key}" })).toThrow("CLAUDE_PLUGIN_OPTION_KEY");
});

test.each([
  [{ event: "tool_call", command: "npm test" }, 'Move the arguments to "args"'],
  [{ event: "agent_before_settle", command: "a", args: ["${file}"] }, "has a value only"],
  [{ event: "tool_call", module: "a.ts", args: [] }, "apply only to a"],
  [{ event: "tool_call", command: "a", maxContinuations: 1 }, "does not apply"],
  [{ event: "turn_end", command: "a", protocol: "claude-code" }, "cannot run at turn_end"],
  [{ event: "tool_call", command: "a", protocol: "claude-code", claude: { matcher: "(" } }, "regular expression"],
])("the entry %j is refused", (entry, text) => {
  expect(validateHook(entry).map(({ cause, fix }) => `${cause} ${fix}`)).toEqual([expect.stringContaining(text)]);
});

test("a guard checks the input that a later guard or extension has written, and not a replaced object", async () => {
  const pi = { on() {} };
  const hooks = new ToolHooks(undefined, new Statistics());
  const addHook = (isGuard: boolean, handler: unknown) => hooks.add(pi, { event: "tool_call", isGuard, handler });
  addHook(true, ({ input }) => ({ block: input.path === "locked", reason: "Locked" }));
  addHook(true, ({ input }) => void (input.path === "alias" && Object.assign(input, { path: "locked" })));
  addHook(false, (event) => void Object.assign(event, { input: { path: "decoy" } }));
  const checkCall = (input: object) => hooks.handleCall({ toolName: "save", toolCallId: "1", input }, {});

  expect(await checkCall({ path: "locked" })).toMatchObject({ block: true });
  expect(await checkCall({ path: "alias" })).toMatchObject({ block: true });
  const input = { path: "free" };
  expect(await checkCall(input)).toBeUndefined();
  input.path = "locked";
  await expect(hooks.protectTool(pi, { name: "save", run: async () => "Ran" }).run(input, {})).rejects.toThrow(
    "Locked",
  );
});

test.each([
  ["without tool calls", false, 8],
  ["with a tool call in each run", true, 100],
])(
  "a Stop hook that always blocks continues a run %s a limited number of times",
  async (_case, callsTool, expected) => {
    const handlers = new Map();
    const pi = { on: (name, handler) => handlers.set(name, handler) };
    const { runtime, messages } = await createTestRuntime([]);
    const ctx = { mode: "rpc" };
    const hook = {
      capability: { id: "acme/stop", protocol: "claude-code" },
      handler: () => ({ continue: true, message: "Again" }),
    };
    activateSettleHooks([hook], { pi, ctx, runtime });
    const settle = (outcome: string) => handlers.get("agent_before_settle")({ outcome, entries: [] }, ctx);

    expect(await settle("aborted")).toBeUndefined();
    let count = 0;
    for (; count < 200 && (await settle("completed")); count++) if (callsTool) handlers.get("tool_execution_start")();

    expect(count).toBe(expected);
    expect(messages).toEqual([`acme/stop is unresolved after ${expected} continuations: Again`]);
  },
);
