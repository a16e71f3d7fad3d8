import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readCacheFile, writeCacheFile } from "../../../host/base/cache-file.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const acme = ".cratis/capabilities/acme";
const createScopedRule = (glob: string) => `---\napplyTo: ${glob}\n---\nText.`;
const marketplaceFile = "market/.claude-plugin/marketplace.json";
const createMarketplace = (name: string) => ({ plugins: [{ name, source: `./${name}` }] });
const files = {
  ".cratis/ai.json": { plugins: ["./market", "./team", "./notes"] },
  ...createPluginFiles(
    "acme",
    [
      { kind: "path-guidance", file: "../../../shared/**/*.md" },
      { kind: "service", id: "run", module: "./run.ts" },
    ],
    { "run.ts": "" },
    { profileCatalog: "catalog.json" },
  ),
  [`${acme}/catalog.json`]: {},
  "shared/deep/a.md": createScopedRule("a/**"),
  "shared/unscoped.md": "Text.",
  "team/rules/a.md": "Text.",
  "team/skills/.keep": "",
  "notes/a.md": "Text.",
  ".pi/agents/helper.md": "Text.",
  [marketplaceFile]: createMarketplace("one"),
  "market/one/commands/a.md": "Text.",
  "market/two/commands/a.md": "Text.",
};

/** Creates a project whose files are old enough to be cached, and loads it once. */
async function createCachedProject() {
  const project = createTestProject(files);
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  const { plugins } = await loadTestWorkspace(project);
  const directory = join(project.agentDir, "cratis/cache/plugins");
  return { project, plugins, cache: join(directory, readdirSync(directory)[0]) };
}

test("unchanged plugins come from the cache, and a corrupt cache is ignored", async () => {
  const { project, plugins, cache } = await createCachedProject();
  expect((await loadTestWorkspace(project)).plugins).toEqual(plugins);
  const original = project.read(cache);
  const alterLengths = (text: string) => text.replaceAll('"chars":5', '"chars":7');
  writeCacheFile(cache, alterLengths(JSON.stringify(readCacheFile(cache))));
  const getBodyLengths = async () =>
    (await loadTestWorkspace(project)).plugins
      .flatMap(({ capabilities }) => capabilities)
      .flatMap(({ origin, chars }) => (origin === "project" && chars) || []);
  expect(await getBodyLengths()).toEqual([7, 7, 7, 7, 7]);
  for (const corruptContent of [
    "{",
    "null",
    alterLengths(original),
    JSON.stringify({ [project.path(acme)]: { fingerprint: "stale", paths: 1, value: {} } }),
  ]) {
    project.write({ [cache]: corruptContent });
    expect(await getBodyLengths()).toEqual([5, 5, 5, 5, 5]);
  }
});

test.each([
  ["the manifest", { [`${acme}/manifest.json`]: { name: "acme", capabilities: [] } }],
  ["the catalog", { [`${acme}/catalog.json`]: { publicProfiles: [{ id: "x" }] } }],
  ["a file, keeping its size", { "shared/deep/a.md": createScopedRule("b/**") }],
  ["a file that was skipped", { "shared/unscoped.md": createScopedRule("b/**") }],
  ["a glob's matches", { "shared/deep/b.md": createScopedRule("b/**") }],
  ["an empty directory of the convention", { "team/skills/a/SKILL.md": "---\ndescription: A.\n---" }],
  ["a directory of rules", { "notes/deep/b.md": "Text." }],
  ["a directory that gains a manifest", { "team/manifest.json": { name: "team", capabilities: [] } }],
  ["an agent of the project", { ".pi/agents/helper.md": "Other text." }],
  ["the project's agents", { ".pi/agents/second.md": "Text." }],
  ["a marketplace", { [marketplaceFile]: createMarketplace("two") }],
  ["a marketplace that gains a manifest", { "market/manifest.json": { name: "market", capabilities: [] } }],
  [
    "a marketplace's selection",
    { ".cratis/ai.json": { plugins: [{ source: "./market", plugins: ["two"] }, "./team", "./notes"] } },
  ],
  ["a module that is deleted", `${acme}/run.ts`],
  ["a marketplace's plugin that is deleted", "market/one"],
])("a change to %s invalidates the cache", async (_name, change) => {
  const { project, plugins, cache } = await createCachedProject();
  if (typeof change === "string") rmSync(project.path(change), { recursive: true });
  else project.write(change);
  const reloaded = await loadTestWorkspace(project);
  rmSync(cache);
  const uncached = await loadTestWorkspace(project);
  expect(reloaded.plugins).not.toEqual(plugins);
  expect([reloaded.plugins, reloaded.problems]).toEqual([uncached.plugins, uncached.problems]);
});

test("files that have only just changed are not cached", async () => {
  const project = createTestProject(files);
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  await loadTestWorkspace(project);
  expect(readdirSync(project.agentDir)).toEqual(["settings.json"]);
});
