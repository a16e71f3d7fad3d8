import { existsSync } from "node:fs";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { claudeHookEvents } from "../../../../manifest/claude-hook-events.ts";
import { createPluginFiles, describeOnPiVersions, pi1 } from "../../../support/project.ts";

/** Logs its input, then runs `script`. A shell starts much faster than Node. */
const createHook = (id: string, event: string, script: string, claude = {}) => ({
  kind: "hook",
  id,
  event: claudeHookEvents[event],
  protocol: "claude-code",
  claude: { event, ...claude },
  command: `input=$(cat); printf '%s\\n' "$input" >> "\${CLAUDE_PROJECT_DIR}/inputs.log"; ${script}`,
});
const printOutput = (hookSpecificOutput: object) => `echo '${JSON.stringify({ hookSpecificOutput })}'`;

const capabilities = [
  createHook("start", "SessionStart", 'echo "Start ${CLAUDE_PLUGIN_ROOT##*/} $CLAUDE_PLUGIN_OPTION_TONE"', {
    matcher: "startup|compact",
  }),
  createHook(
    "prompt",
    "UserPromptSubmit",
    `[[ $input == *Forbidden* ]] && { echo Refused >&2; exit 2; }; ${printOutput({ additionalContext: "Prompt context" })}`,
  ),
  createHook("deny", "PreToolUse", "echo No pushes >&2; exit 2", { matcher: "Bash", if: "Bash(git push *)" }),
  createHook("ask", "PreToolUse", printOutput({ permissionDecision: "ask", permissionDecisionReason: "Sure?" }), {
    if: "Bash(touch *)",
  }),
  createHook(
    "update",
    "PreToolUse",
    printOutput({ updatedInput: { command: "echo updated" }, additionalContext: "Call context" }),
    { if: "Bash(echo original)" },
  ),
  createHook("allow", "PreToolUse", printOutput({ permissionDecision: "allow" }), { matcher: "^Wri" }),
  createHook("broken", "PreToolUse", "echo Crashed >&2; exit 1", { if: "Edit(*.txt)", matcher: "Edit" }),
  createHook("post", "PostToolUse", `echo '{"decision":"block","reason":"Reformat it"}'`, {
    matcher: "Edit|MultiEdit",
  }),
  createHook("failure", "PostToolUseFailure", printOutput({ additionalContext: "Failure context" })),
  createHook(
    "stop",
    "Stop",
    `file=\${input#*transcript_path\\":\\"}; cp "\${file%%\\"*}" transcript.jsonl; [[ $input == *'"stop_hook_active":true'* ]] && echo '{"systemMessage":"Finished"}' || echo '{"decision":"block","reason":"Keep going"}'`,
  ),
  createHook("subagent", "SubagentStop", "", { matcher: "helper" }),
  createHook("compact", "PreCompact", "", { matcher: "manual" }),
  createHook("end", "SessionEnd", ""),
  { kind: "agent", file: "./helper.md" },
];

const parseLines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describeOnPiVersions("Claude Code hooks", (createProject, piVersion) => {
  test.skipIf(process.platform === "win32")("get their documented input, and their decisions apply", async () => {
    const options = { type: "object", properties: { tone: { type: "string", default: "brief" } } };
    const files = { "helper.md": "---\nname: helper\ndescription: Helps.\n---\nHelp." };
    const project = createProject(
      { ...createPluginFiles("acme", capabilities, files, { options }), "a.txt": "one two" },
      { settings: { compaction: { keepRecentTokens: 1 } } },
    );
    await project.cli("trust");
    const bash = (command: string) => call("bash", { command });
    const edits = [
      { oldText: "one", newText: "1" },
      { oldText: "two", newText: "2" },
    ];
    const childTurns = [call("subagent", { agent: "helper", task: "Help" }), bash("touch child"), "Child answer"];
    const pi = await project.start({
      script: [
        bash("true && git push origin"),
        bash("touch allowed"),
        bash("touch declined"),
        bash("echo original"),
        call("write", { path: "yarn.lock", content: "" }),
        call("edit", { path: "a.txt", edits }),
        call("read", { path: "missing.txt" }),
        ...(piVersion === pi1 ? childTurns : []),
        "First answer",
        "Second answer",
      ],
    });
    pi.onDialog = ({ message }) => message.includes("allowed");

    await pi.send({ type: "prompt", message: "Forbidden" });
    await pi.send({ type: "prompt", message: "Work" });
    await pi.waitFor(({ message }) => message === "acme/stop: Finished");
    while ((await pi.send({ type: "get_state" })).isStreaming);
    const lastRequest = pi.requests.at(-1);
    await pi.send({ type: "compact", customInstructions: "Briefly" });
    const { messages: compacted } = await pi.send({ type: "get_messages" });
    await pi.close();

    expect(pi.requests[0].messages.map(({ text }) => text)).toEqual([
      "[acme/start] Start acme brief",
      "Work",
      "[acme/prompt] Prompt context",
    ]);
    expect(lastRequest.system).toBe(pi.requests[0].system);
    expect(lastRequest.system).not.toContain("Start acme");
    expect(lastRequest.messages.at(-1).text).toBe("[acme/stop] Keep going");
    expect(compacted.at(-1).content).toBe("[acme/start] Start acme brief");
    expect(pi.notices).toEqual(
      expect.arrayContaining([
        "acme/prompt blocked the prompt: Refused",
        expect.stringContaining("exited with code 1. Crashed"),
      ]),
    );
    const [pushed, , declined, updated, lockFile, edited, failed] = pi.results.map(({ text }) => text);
    expect(pushed).toBe("BLOCKED by acme/deny: No pushes");
    expect(declined).toBe("BLOCKED by acme/ask: The user declined this call: Sure?");
    expect(["allowed", "declined", "child"].filter((name) => existsSync(project.path(name)))).toEqual(["allowed"]);
    expect(updated).toMatch(/^updated\s+\[acme\/update\] Call context$/);
    expect(lockFile).toMatch(/^BLOCKED/);
    expect(edited.match(/\[acme\/post\] Reformat it/g)).toHaveLength(1);
    expect(failed).toContain("[acme/failure] Failure context");

    const inputs = Object.groupBy(parseLines(project.read("inputs.log")), (input) => input.hook_event_name);
    expect(inputs.SessionStart.map(({ source }) => source)).toEqual(["startup", "compact"]);
    expect(inputs.UserPromptSubmit.map(({ prompt }) => prompt)).toEqual(["Forbidden", "Work"]);
    expect(inputs.PostToolUse).toMatchObject(
      edits.map(({ oldText, newText }) => ({
        cwd: project.root,
        tool_name: "Edit",
        tool_input: { file_path: project.path("a.txt"), old_string: oldText, new_string: newText },
        tool_response: { success: true },
      })),
    );
    expect(inputs.Stop).toMatchObject([
      { stop_hook_active: false, last_assistant_message: "First answer" },
      { stop_hook_active: true, last_assistant_message: "Second answer" },
    ]);
    expect(inputs.PreCompact).toMatchObject([{ trigger: "manual", custom_instructions: "Briefly" }]);
    expect(inputs.SessionEnd).toMatchObject([{ reason: "prompt_input_exit" }]);
    expect(existsSync(inputs.SessionEnd[0].transcript_path)).toBe(false);
    const transcript = parseLines(project.read("transcript.jsonl"));
    expect(transcript[1].message.content).toMatchObject([{ type: "tool_use", name: "Bash" }]);
    expect(transcript.at(-1)).toMatchObject({ type: "assistant", message: { content: [{ text: "Second answer" }] } });
    if (piVersion !== pi1) return;
    expect(inputs.SubagentStop).toMatchObject([{ agent_type: "helper", last_assistant_message: "Child answer" }]);
    expect(pi.requests.map(({ messages }) => messages.at(-1).text)).toContainEqual(
      expect.stringContaining("there is no UI to ask in: Sure?"),
    );
  });
});
