import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { applyJsonListEdit, removeJsonMember } from "../../../../host/base/json-list-edit.ts";
import { readLock, writeLock } from "../../../../host/plugins/sources/lock-file.ts";
import { formatSource, getSourceIdentity, parseSource } from "../../../../host/plugins/sources/specifier.ts";
import { createPluginFiles, createTestProject } from "../../../support/project.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";
import { createPlugin } from "./support.ts";

const storedLock = readFileSync(new URL("lock-v1.json", import.meta.url), "utf8").replaceAll("\r\n", "\n");

test.each([
  ["git:example.com/acme/team@v1.1.0", "https://example.com/acme/team@v1.1.0", "example.com/acme/team"],
  ["git:git@example.com:acme/team.git@release/1", "git@example.com:acme/team.git@release/1", "example.com/acme/team"],
  ["ssh://git@example.com:22/acme/team#main", "ssh://git@example.com:22/acme/team@main", "example.com/acme/team"],
  ["git://example.com/acme/team/", "git://example.com/acme/team", "example.com/acme/team"],
  [" npm:@acme/team@>=1 <2", "npm:@acme/team@>=1 <2", "@acme/team"],
  ["npm:team", "npm:team", "team"],
])("%s is the source %s", (text, expected, identity) => {
  expect([formatSource(parseSource(text)), getSourceIdentity(parseSource(text))]).toEqual([expected, identity]);
});

test("a list edit has the effect of a splice, and keeps every comment", async () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* a, b */ ", " // c, d\n");
  const items = fc.array(fc.tuple(gap, gap), { maxLength: 4 });
  const property = fc.property(
    items,
    gap,
    fc.boolean(),
    fc.nat(4),
    fc.boolean(),
    (gaps, end, hasComma, index, isRemoval) => {
      const body = gaps.map(([before, after], item) => `${before}"${item}"${after}`).join(",");
      const text = `{ "Plugins": [${body}${hasComma && body ? "," : ""}${end}] }`;
      const exists = index < gaps.length;
      const added = exists && isRemoval ? [] : [{ source: "a", plugins: ["b"] }];
      const edited = applyJsonListEdit(text, { key: "plugins", index: exists ? index : undefined, value: added[0] });
      const errors = [];
      const expected = parse(text, [], { allowTrailingComma: true }).Plugins.toSpliced(index, 1, ...added);
      expect([parse(edited, errors, { allowTrailingComma: true }).Plugins, errors]).toEqual([expected, []]);
      expect(edited.match(/a, b|c, d/g)).toEqual(text.match(/a, b|c, d/g));
    },
  );
  await fc.assert(property, { seed: 14, numRuns: 500 });
});

test("removing a member keeps the other members and every comment", async () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* a, b */ ", " // c, d\n");
  const members = fc.array(fc.tuple(gap, gap), { maxLength: 4 });
  const property = fc.property(members, fc.boolean(), fc.nat(4), (gaps, hasComma, index) => {
    const body = gaps.map(([before, after], key) => `${before}"K${key}": { "enabled": false }${after}`).join(",");
    const text = `{ "capabilities": {${body}${hasComma && body ? "," : ""}} }`;
    const edited = removeJsonMember(text, "capabilities", `k${index}`);
    const errors = [];
    const { [`K${index}`]: _removed, ...expected } = parse(text, [], { allowTrailingComma: true }).capabilities;
    expect([parse(edited, errors, { allowTrailingComma: true }).capabilities, errors]).toEqual([expected, []]);
    expect(edited.match(/a, b|c, d/g)).toEqual(text.match(/a, b|c, d/g));
  });
  await fc.assert(property, { seed: 15, numRuns: 300 });
});

test("remove deletes the project's keys that only enable or disable the plugin, and names those that it keeps", async () => {
  const kept = { "acme/echo": { token: "private-value" }, "ac*": true, "cratis/general": false, "*/general": false };
  const project = createTestProject({
    ".cratis/ai.json": {
      plugins: ["./team", "npm:absent"],
      capabilities: { Acme: true, "acme/tone": { enabled: false }, "absent/a": false, ...kept },
    },
    ...Object.fromEntries(Object.entries(createPlugin("acme")).map(([path, content]) => [`team/${path}`, content])),
  });
  const [file, personalFile] = [project.path(".cratis/ai.json"), join(project.agentDir, "cratis", "ai.json")];
  project.write({ "cratis/ai.json": { capabilities: { "acme/tone": true } } }, project.agentDir);
  const { runCommand } = await loadTestWorkspace(project);

  expect((await runCommand("remove", "acme")).text.split("\n")).toEqual([
    `Removed ./team from ${file}`,
    'Removed its keys under "capabilities":',
    '  "acme": true',
    '  "acme/tone": false',
    expect.stringMatching(/^Kept these keys/),
    `  "acme/tone" in ${personalFile}`,
    `  "acme/echo" in ${file}`,
    `  "ac*" in ${file}`,
  ]);
  expect((await runCommand("remove", "absent")).text).toMatch(/\n {2}"absent\/a": false$/);
  expect(JSON.parse(project.read(file)).capabilities).toEqual(kept);
  expect(JSON.parse(project.read(personalFile)).capabilities).toEqual({ "acme/tone": true });
});

test.each(["plugins ", " Plugins", "ｐｌｕｇｉｎｓ"])("a list edit keeps the other items under the key %j", (key) => {
  const editList = (edit) => parse(applyJsonListEdit(`{ "${key}": ["a", "b"] }`, { key: "plugins", ...edit }));
  expect(editList({ value: "c" })).toEqual({ [key]: ["a", "b", "c"] });
  expect(editList({ index: 0 })).toEqual({ [key]: ["b"] });
});

test("a lock file of version 1 opens whole, and its sources are reported as not installed", async () => {
  const plugins = [...Object.keys(JSON.parse(storedLock).sources), "npm:unpinned", { source: ".", plugin: ["a"] }];
  const { config, project, problems } = await loadTestWorkspace({
    ".cratis/ai.json": { plugins },
    ".cratis/ai.lock.json": storedLock,
  });
  expect(problems.map(({ code }) => code)).toEqual([
    "unknown-key",
    ...Array(3).fill("source-not-installed"),
    "missing-plugin",
  ]);
  writeLock(config, "project", readLock(config, "project"));
  expect(project.read(".cratis/ai.lock.json")).toBe(storedLock);
});

test.each([
  [{ version: 2 }, "A newer @cratis/pi wrote this lock file"],
  [{ version: 1, sources: { "npm:a": { commit: "--upload-pack=x" } } }, "Restore the file from Git"],
  ["<<<<<<< HEAD", "has a merge conflict"],
])("the lock file %j is reported and not overwritten", async (lock, expected) => {
  const files = { ".cratis/ai.json": { plugins: ["npm:a"] }, ".cratis/ai.lock.json": lock };
  const { problems, project, runCommand } = await loadTestWorkspace(files);
  const before = project.read(".cratis/ai.lock.json");
  expect(problems.map(({ cause, fix }) => cause + fix)).toEqual([expect.stringContaining(expected)]);
  await expect(runCommand("remove", "a")).rejects.toThrow(expected);
  expect(project.read(".cratis/ai.lock.json")).toBe(before);
});

test("a plugin loads only if this package is in its `requires` range", async () => {
  const createFiles = (name: string, requires: string) =>
    createPluginFiles(name, [{ kind: "rule", file: "a.md" }], { "a.md": "Text." }, { version: "1.0.0", requires });
  const { problems, listActiveIds } = await loadTestWorkspace({
    ...createFiles("p-current", ">=0.1"),
    ...createFiles("p-future", ">=99"),
    ...createFiles("p-invalid", "newest"),
  });
  expect(listActiveIds("p-")).toEqual([expect.stringMatching(/^current\//)]);
  expect(problems.map(({ cause }) => cause)).toEqual([
    expect.stringContaining("requires @cratis/pi >=99, but this is"),
    expect.stringContaining("not a semver range"),
  ]);
});

test("packages that Pi has installed load, and the project's need consent", async () => {
  const project = createTestProject(
    {
      ".pi/settings.json": {
        packages: ["npm:both@2", { source: "git:example.com/acme/cloned.git@v1" }, "../../sibling", "npm:web"],
      },
    },
    { settings: { packages: ["npm:@acme/own", "npm:both", "npm:absent"] } },
  );
  project.write(createPlugin("own"), join(project.agentDir, "npm/node_modules/@acme/own"));
  project.write(createPlugin("both"), join(project.agentDir, "npm/node_modules/both"));
  project.write(createPlugin("both"), project.path(".pi/npm/node_modules/both"));
  project.write(createPlugin("cloned"), project.path(".pi/git/example.com/acme/cloned"));
  project.write(createPlugin("sibling"), project.path("../sibling"));
  project.write({ ".pi/npm/node_modules/web/manifest.json": { name: "A web app", icons: [] } });
  const { problems, listActiveIds, plan } = await loadTestWorkspace(project);
  expect(problems).toEqual([]);
  expect(["own/", "both/", "cloned/", "sibling/"].map((prefix) => listActiveIds(prefix))).toEqual([
    ["tone", "echo"],
    ["tone"],
    ["tone"],
    ["tone"],
  ]);
  expect(plan.consent).toHaveLength(3);
});
