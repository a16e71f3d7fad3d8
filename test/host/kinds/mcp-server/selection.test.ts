import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadServerPolicy } from "../../../../host/kinds/mcp-server/policy.ts";
import { Runtime } from "../../../../host/runtime/runtime.ts";
import { createPluginFiles, createTestProject, resolveRepositoryPath } from "../../../support/project.ts";
import { getStatus } from "../../../support/status.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";
import { createServerEntry } from "./support.ts";

const listActiveServers = async (files) =>
  (await getStatus(createTestProject(files))).capabilities.flatMap(({ id, kind, active }) =>
    active && kind === "mcp-server" ? id : [],
  );

const both = ["cratis/playwright", "cratis/codescene"];
const composing = {
  "team/profile-catalog.json": { publicProfiles: [{ id: "team/all", composes: [...both, "cratis/screenplay"] }] },
};
const managed = { ".cratis/ai.manifest.json": {}, ".pi/extensions/cratis-mcp/index.ts": "" };

test.each([
  ["no ai.json", undefined, {}, []],
  ["listed profiles", { profiles: both }, {}, ["codescene", "playwright"]],
  ["composed profiles", { profiles: ["team/all"], plugins: ["./team"] }, composing, ["screenplay"]],
  ["an opt-out", { profiles: both, mcpServers: { playwright: { enabled: false } } }, {}, ["codescene"]],
  ["a managed installation", { profiles: both }, managed, []],
])("the packaged servers follow %s", async (_title, aiJson, files, ids) => {
  const on = await listActiveServers({ ...(aiJson && { ".cratis/ai.json": aiJson }), ...files });
  expect(on).toEqual(ids.map((id) => `cratis-mcp/${id}`));
});

test("a repository's `eager` waits for consent, and the server stays on demand", async () => {
  const project = createTestProject({
    ".cratis/ai.json": { profiles: both, mcpServers: { codescene: { eager: true } } },
  });
  const explainServer = async () => (await project.cli("explain", "cratis-mcp/codescene")).stdout;

  expect(await explainServer()).toMatch(/on.demand/);
  expect((await project.cli("trust")).stdout).toContain("starts with every session, and runs: cs-mcp");
  expect(await explainServer()).toContain("direct");
});

test("the consent prompt describes a server that its manifest starts with the session", async () => {
  const project = createTestProject(
    createPluginFiles("team", [createServerEntry("db", { command: "db", args: ["two words"], exposure: "direct" })]),
  );

  expect((await project.cli("trust")).stdout).toContain('team/db starts with every session, and runs: db "two words"');
});

test("a server that replaces a packaged one inherits the timeouts that it does not set", async () => {
  const own = { command: "x", timeoutMs: 5 };
  const workspace = await loadTestWorkspace(
    createPluginFiles("team", [createServerEntry("codescene", { command: "x" }), createServerEntry("db", own)]),
  );
  const loadPolicy = (id) =>
    loadServerPolicy(workspace.getCapability(id), { runtime: new Runtime(workspace, () => {}) });

  expect(await loadPolicy("team/codescene")).toMatchObject({ startTimeoutMs: 15_000, timeoutMs: 300_000 });
  expect(await loadPolicy("team/db")).toMatchObject({ startTimeoutMs: 15_000, timeoutMs: 5 });
});

test.each([
  ["playwright*", "direct"],
  ["play*", "direct"],
  ["*_navigate", "direct"],
  ["playwright_browser_*", "direct"],
  ["playwright_browser_click", "direct"],
  ["playwright", "on-demand"],
  ["playwright2*", "on-demand"],
  ["clax*", "on-demand"],
])("the allowlist %s makes the Playwright server %s", async (pattern, exposure) => {
  const files = { ".cratis/ai.json": { profiles: ["cratis/playwright"] } };
  const workspace = await loadTestWorkspace(files, { pi: { allowlist: [pattern] } });

  expect(workspace.getCapability("cratis-mcp/playwright").exposure).toBe(exposure);
});

test("an entry that mixes or lacks a command and a URL is one problem", async () => {
  const url = "http://127.0.0.1:9/mcp";
  const entries = [
    {},
    { command: "x", url },
    { url, env: {} },
    { command: "x", headers: {} },
    { url: "http://[" },
    { url: "http://a:b@127.0.0.1/" },
  ];
  const project = createTestProject(
    createPluginFiles("team", [
      ...entries.map((entry, index) => createServerEntry(`s${index}`, entry)),
      createServerEntry("good", { url }),
    ]),
  );

  const { problems, capabilities } = await getStatus(project);

  expect(problems.filter(({ code }) => code === "invalid-value")).toHaveLength(entries.length);
  expect(capabilities.filter(({ id }) => id.startsWith("team/")).map(({ id }) => id)).toEqual(["team/good"]);
});

test("the build keeps MCP code out of Pi's start", () => {
  const readBuiltFile = (file) => readFileSync(resolveRepositoryPath(`dist/${file}`), "utf8");
  const findChunksContaining = (text) =>
    readdirSync(resolveRepositoryPath("dist")).filter(
      (file) => file.endsWith(".js") && readBuiltFile(file).includes(text),
    );
  const startupChunks = new Set(["cratis-mcp.js"]);
  for (const file of startupChunks)
    for (const [, next] of readBuiltFile(file).matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)) startupChunks.add(next);

  expect(startupChunks.size).toBeGreaterThan(1);
  for (const text of ["tools/call", "standard output exceeded the output rate limit"]) {
    expect(findChunksContaining(text)).not.toEqual([]);
    expect(findChunksContaining(text).filter((file) => startupChunks.has(file))).toEqual([]);
  }
});
