import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { readGitDiff } from "../../../capabilities/subagent/child/git-diff.ts";
import { pi1 } from "../../support/pi-versions.ts";
import { expectExited } from "../../support/processes.ts";
import { createPluginFiles, createTestProject, describeOnPiVersions, getToolNames } from "../../support/project.ts";
import { waitUntil } from "../../support/wait.ts";
import { createAgentFile, getTask, getToolResults } from "./support.ts";

const callSubagent = (args: object = {}) => call("subagent", args);

/** Records each process's key, which the scripted model does not check, and the arrival of the steering message. */
const recorder = `import { appendFileSync } from "node:fs";
  export default (pi) => {
    pi.on("before_agent_start", async (_event, ctx) =>
      appendFileSync("keys", await ctx.modelRegistry.getApiKeyForProvider("scripted") + "\\n"));
    pi.on("input", ({ text }) => void (text.includes("Use blue.") && appendFileSync("steered", "")));
  };`;

const stopHook = {
  kind: "hook",
  id: "stop",
  event: "agent_before_settle",
  protocol: "claude-code",
  claude: { event: "SubagentStop" },
  command: "cat >> stops",
};

describeOnPiVersions("subagent control", (project, piVersion) => {
  test("pi -p waits for a background agent, which is listed, steered, continued and stopped", async () => {
    const testProject = project(
      {
        ".pi/APPEND_SYSTEM.md": "Appended text.",
        "record.mjs": recorder,
        ...createPluginFiles("acme", [stopHook]),
      },
      { settings: { defaultTools: ["read", "edit", "write"] }, env: { CRATIS_HOOKS_ALLOW_SECRET_READS: "1" } },
    );
    const files = {
      "agents/worker.md": createAgentFile("tools: bash\nmodel: sonnet\nskills: house-style", "You work."),
      "agents/looper.md": createAgentFile("disallowedTools: Write\nmaxTurns: 2"),
      "skills/house-style/SKILL.md": createAgentFile("name: house-style\ndescription: Style.", "Use tabs."),
    };
    testProject.write(files, testProject.agentDir);
    await testProject.cli("trust");
    const command = "sleep 60 >/dev/null 2>&1 & echo $! > pid; env > environment; ps -o args= -p $PPID >> environment";
    const started = Promise.withResolvers();
    let isParentWaiting = false;
    const parentTurns = [
      () => callSubagent({ agent: "worker", task: "Work.", background: true }),
      () => started.promise.then(() => [callSubagent(), callSubagent({ id: 1, task: "Use blue." })]),
      () => {
        isParentWaiting = true;
        return "Waiting.";
      },
      () => callSubagent({ id: "#1", task: "Once more." }),
      () => callSubagent({ agent: "looper", task: "Loop." }),
      () => callSubagent({ agent: "worker", task: "Hang.", background: true }),
      () => callSubagent({ id: 3, stop: true }),
    ];
    const model = await testProject.serveModel(async (request) => {
      const task = getTask(request);
      const lastText = request.messages.at(-1).text;
      if (!task) return parentTurns.shift()?.() ?? "Finished.";
      if (task === "Hang.") return new Promise(() => {});
      if (task === "Loop.") return call("read", { path: "pid" });
      if (lastText.includes("Once more.")) return `Continued after ${request.messages.length} messages.`;
      if (lastText.includes("Use blue.")) return "It is blue.";
      if (getToolResults(request).length > 0) return "It is red.";
      started.resolve();
      await waitUntil(() => isParentWaiting && existsSync(testProject.path("steered")));
      return call("bash", { command });
    });
    const flags = ["-e", "record.mjs", "--model", "scripted/scripted", "--api-key", "secret-key", "-p", "Go."];
    const { code, stdout, stderr } = await testProject.exec([...piVersion.options.pi, ...flags]);

    expect({ code, stdout }).toEqual({ code: 0, stdout: "Finished.\n" });
    expect(stderr).toMatch(/^.*No model with credentials matches "sonnet".*\n$/);
    const listRequests = (task) => model.requests.filter((request) => getTask(request) === task);
    const parent = listRequests(undefined);
    const answer = "Background result of #1 worker:\n\nIt is blue.";
    expect(parent[3].messages.at(-1).text).toBe(answer);
    expect(getToolResults(parent.at(-1))).toEqual([
      expect.stringContaining("Started in the background: #1 worker."),
      expect.stringContaining("Runs:\n#1 worker: running"),
      expect.stringContaining("will read the message"),
      expect.stringMatching(/^Continued after \d+ messages/),
      expect.stringContaining("turn limit (2)"),
      expect.stringContaining("#3 worker"),
      "Run 3 (worker) is stopped.",
    ]);
    const worker = listRequests("Work.").at(-1);
    for (const text of ["Appended text.", "You work.", "Use tabs."]) expect(worker.system).toContain(text);
    expect(testProject.read("environment")).toContain("CRATIS_SUBAGENT_NAME=worker");
    expect(testProject.read("environment")).not.toContain("secret-key");
    expect(new Set(testProject.read("keys").trim().split("\n"))).toEqual(new Set(["secret-key"]));
    expect(testProject.read("stops")).toContain('"last_assistant_message":"It is blue."');
    const looper = listRequests("Loop.");
    expect(looper.map(({ messages }) => messages.at(-1).text.includes("last turn"))).toEqual([false, true]);
    // Pi 0.73 has no `defaultTools`.
    expect(getToolNames(looper[0])).toEqual(piVersion === pi1 ? ["read", "edit"] : ["read", "bash", "edit"]);
    const sessions = join(testProject.agentDir, "sessions");
    const session = readdirSync(sessions, { recursive: true }).find((name) => name.endsWith(".jsonl"));
    expect(readFileSync(join(sessions, session), "utf8")).toContain(JSON.stringify(answer));
    await expectExited(Number(testProject.read("pid")));
  });
});

test("git_diff shows changed and untracked files, and accepts no option or path outside the repository", async () => {
  const project = createTestProject({ "a.txt": "old\n" });
  await expect(readGitDiff({}, project.root)).rejects.toThrow(/not a git repository/);
  const runGit = (...args) => execFileSync("git", args, { cwd: project.root, env: project.env, stdio: "ignore" });
  runGit("init");
  expect(await readGitDiff({}, project.root)).toBe("Untracked files:\na.txt\n\n");
  runGit("add", ".");
  expect(await readGitDiff({}, project.root)).toMatch(/\+old\n$/);
  runGit("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add a file");
  expect(await readGitDiff({}, project.root)).toBe("No changes.");
  project.write({ "a.txt": "new\n", "b.txt": "" });
  expect(await readGitDiff({}, project.root)).toMatch(/^Untracked files:\nb\.txt\n.*-old\n\+new\n$/s);
  await expect(readGitDiff({ revisions: "missing" }, project.root)).rejects.toThrow(/^fatal: bad revision/);
  await expect(readGitDiff({ revisions: " --output=x" }, project.root)).rejects.toThrow(/not the option/);
  await expect(readGitDiff({ path: project.agentDir }, project.root)).rejects.toThrow(/outside repository/);
});
