import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { createPluginFiles } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

test.each([
  ["add ./tools --usr", "Unknown option '--usr'"],
  ["remove acme --dry-run", "Unknown option '--dry-run'"],
  ["disable clax --user", "Unknown option '--user'"],
  ["new acme --user", "Unknown option '--user'"],
  ["new acme tools", 'also received "tools"'],
  ["test acme --watch", "Unknown option '--watch'"],
])("%s is refused, and writes nothing", async (line, expected) => {
  const { project, runCommand } = await loadTestWorkspace({});
  await expect(runCommand(...line.split(" "))).rejects.toThrow(expected);
  expect(existsSync(project.path(".cratis"))).toBe(false);
});

test("trust reports an ai.json that it cannot read", async () => {
  const { runCommand } = await loadTestWorkspace({ ".cratis/ai.json": '{ "plugins": [' });
  await expect(runCommand("trust")).rejects.toThrow(/ai\.json:1: The file is not valid JSON/);
});

test("status names the invalid marketplace that may have the plugin", async () => {
  const files = { ".cratis/ai.json": { plugins: ["./market"] }, "market/.claude-plugin/marketplace.json": "" };
  const { runCommand } = await loadTestWorkspace(files);
  await expect(runCommand("status", "acme")).rejects.toThrow(/marketplace\.json:1: The file is empty/);
});

test("add says that it has written the profiles of a first ai.json", async () => {
  const { runCommand } = await loadTestWorkspace({ "team/rules/tone.md": "Be brief." });
  expect((await runCommand("add", "./team")).text).toMatch(/^Wrote .*ai\.json, with the profiles/);
});

test.each(["manfest.json", "manifest.jsonc", "manifests.json"])("a manifest named %s is reported", async (name) => {
  const { problemLocations } = await loadTestWorkspace({
    [`.cratis/capabilities/acme/${name}`]: { name: "acme", capabilities: [] },
    ".cratis/capabilities/acme/tone.md": "Be brief.",
  });
  expect(problemLocations).toEqual([`missing-file .cratis/capabilities/acme/${name}:`]);
});

test("a hook's tool is reported only if it is one edit from a known tool", async () => {
  const tools = ["wirte", "clax_publsh", "Write", "lsp", "batch", "head*", "exit", "db_query"];
  const hook = { kind: "hook", id: "no", event: "tool_call", match: { tools }, message: "No." };
  const pi = { toolOwners: new Map([["exit", "another extension"]]) };
  const { problems } = await loadTestWorkspace(createPluginFiles("acme", [hook]), { pi });
  expect(problems.map(({ code, fix }) => `${code}: ${fix.split("?")[0]}`)).toEqual([
    'questionable-setting: Did you mean "write"',
    'questionable-setting: Did you mean "clax_publish"',
  ]);
});
