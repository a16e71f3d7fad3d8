import { expect, test } from "vitest";
import { reportStartupStatus } from "../../../host/extension/notices.ts";
import { Runtime } from "../../../host/runtime/runtime.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";
import { createUser, startSourceServers } from "../plugins/sources/support.ts";

test("a start shows each error, one unsupported component and the total", async () => {
  const command = "---\nmodel: haiku\n---\nText.";
  const workspace = await loadTestWorkspace({
    ".cratis/ai.json": { profiles: ["missing"], plugins: [".claude"] },
    ".claude/commands/a.md": command,
    ".claude/commands/b.md": command,
  });
  const messages = [];
  reportStartupStatus(new Runtime(workspace, (message) => messages.push(message)), { hasUI: false });
  expect(messages).toEqual([
    expect.stringContaining("[unsupported-component]"),
    expect.stringContaining("[unknown-profile]"),
    expect.stringContaining("3 problems in total"),
  ]);
  expect(messages[0]).toContain(": warning: ");

  // Pi's UI labels a notice with its level.
  const notices = [];
  const ui = { setStatus: () => {}, theme: { fg: () => "" } };
  reportStartupStatus(new Runtime(workspace, (...notice) => notices.push(notice)), { hasUI: true, ui });
  expect(notices[0]).toEqual([messages[0].replace(" warning:", ""), "warning"]);
});

test("in Pi, a command and its reload together report pending consent and each new problem once", async () => {
  const servers = await startSourceServers();
  servers.commit("acme/market", {
    ".claude-plugin/marketplace.json": { name: "market", plugins: [{ name: "team", source: "./team" }] },
    "team/commands/a.md": "---\nmodel: haiku\n---\nText.",
    "team/agents/b.md": "Review.",
    "team/.mcp.json": "{",
  });
  const user = createUser(servers);
  async function runAndReload(...args: string[]) {
    const { text } = await (await user.load({ isShell: false })).runCommand(...args);
    const messages = [text];
    reportStartupStatus(new Runtime(await user.load(), (message) => messages.push(message)), { hasUI: false });
    return messages.join("\n");
  }
  const added = await runAndReload("add", `${servers.url}/acme/market`);
  expect(added).toContain("once you have consented");
  expect(added.match(/\[[a-z-]+\]$| trust\b/gm)).toEqual([
    "[unsupported-component]",
    "[invalid-json]",
    " trust",
    "[needs-consent]",
  ]);
  expect((await runAndReload("mcp", "add", "shop", "--", "node")).match(/ trust\b/g)).toHaveLength(1);
});

test("add shows a downloaded plugin's unsupported component, and a start does not repeat it", async () => {
  const servers = await startSourceServers();
  servers.commit("acme/market", {
    ".claude-plugin/marketplace.json": { name: "market", plugins: [{ name: "team", source: "./team" }] },
    "team/commands/a.md": "---\nmodel: haiku\n---\nText.",
  });
  const user = createUser(servers);
  expect(await user.run("add", `${servers.url}/acme/market`)).toContain("[unsupported-component]");
  const workspace = await user.load();
  const messages = [];
  reportStartupStatus(new Runtime(workspace, (message) => messages.push(message)), { hasUI: false });
  expect([workspace.problems.length, messages]).toEqual([1, []]);
});
