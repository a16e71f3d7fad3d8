import { mkdirSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const file = ".cratis/ai.json";
const clean = '{\n  "profiles": ["cratis/fundamentals"],\n  "languages": ["csharp"]\n}\n';
const fundamentals = ["cratis-commits-and-pull-requests", "cratis-fundamentals-concept", "cratis-observability"];

describe("ai.json encodings and variants", () => {
  test.each(
    Object.entries({
      clean,
      bom: `\uFEFF${clean}`,
      crlf: clean.replaceAll("\n", "\r\n"),
      "UTF-16 LE": Buffer.from(`\uFEFF${clean}`, "utf16le"),
      "UTF-16 BE": Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(),
      "comments and trailing commas":
        '// ours\n{ "profiles": ["cratis/fundamentals",], /* only */ "languages": ["csharp"], }',
      "letter case and spaces": '{ "Profiles": [" Cratis/Fundamentals"], "LANGUAGES": ["CSharp "] }',
      "full-width characters": '{ "ｐｒｏｆｉｌｅｓ": ["ｃｒａｔｉｓ／fundamentals"], "languages": ["Ｃ＃"] }',
      "the language dotnet": clean.replace("csharp", "dotnet"),
      "a key that another tool repeats": clean.replace("{", '{ "//": 1, "//": 2,'),
      "a language alias": clean.replace("csharp", "C#"),
      "other tools' keys": clean.replace(
        "{",
        '{ "schemaVersion": 1, "version": "1.0.0", "updatePolicy": "x", "tools": {}, "__proto__": { "plugins": 1 },',
      ),
    }),
  )("%s", async (_name, content) => {
    const { listActiveIds, problemLocations } = await loadTestWorkspace({ [file]: content });
    expect(problemLocations).toEqual([]);
    expect(listActiveIds("cratis/", "skill")).toEqual(fundamentals);
    expect(listActiveIds("cratis-path-guidance/")).toContain("csharp");
    expect(listActiveIds("cratis-path-guidance/")).not.toContain("typescript");
  });
});

describe("an invalid ai.json reports one problem, and its valid values apply", () => {
  const withLine = (line: string) => `{\n  "profiles": ["cratis/fundamentals"],\n  ${line}\n}`;

  test.each([
    ['"languages": "csharp"', "invalid-value", '"languages" must be array.'],
    ['"languages": ["csharp", 7]', "invalid-value", '"languages.1" must be string.'],
    ['"languages": ["csharp", "typscript"]', "invalid-value", 'Did you mean "typescript"?'],
    ['"capabilities": { "007": null }', "invalid-value", "must be boolean or object"],
    ['"capabilities": { "a\\nb": null }', "invalid-value", "must be boolean or object"],
    ['"profiles": ["cratis/fundamentals"]', "duplicate-key", "repeats the one on line 2"],
    ['"Profiles": ["cratis/fundamentals"]', "duplicate-key", "repeats the one on line 2"],
    ['"capabilities": { "clax": true, "Clax": false }', "duplicate-key", '"Clax" repeats'],
    ['"languages": ["csharp", "node"]', "questionable-setting", "selects no profile or rule"],
    ['"capabilites": {}', "unknown-key", 'Did you mean "capabilities"?'],
    ['"capabilities": { "cratis/genral": false }', "unknown-capability", 'Did you mean "cratis/general"?'],
    ['"capabilities": { "general": false }', "unknown-capability", 'Did you mean "cratis/general"?'],
    ['"capabilities": { "cratis": "off" }', "invalid-value", "must be boolean or object"],
    ['"capabilities": { "cratis": { "exposure": "always" } }', "invalid-value", "must be one of: direct, on-demand"],
    ['"capabilities": { "cratis": { "enabld": false } }', "unknown-key", 'Did you mean "enabled"?'],
    ['"plugins": ["./nowhere"]', "missing-plugin", "neither a directory nor an installed package"],
    ['"plugins": ["../home"]', "outside-repository", "personal ai.json"],
  ])("%s", async (line, code, expectedText) => {
    const { listActiveIds, problemLocations, problems } = await loadTestWorkspace({ [file]: withLine(line) });
    expect(problemLocations).toEqual([`${code} ${file}:3`]);
    expect(`${problems[0].cause} ${problems[0].fix}`).toContain(expectedText);
    expect(listActiveIds("cratis/", "skill")).toEqual(fundamentals);
  });

  test("an unknown profile", async () => {
    const { listActiveIds, problemLocations, problems } = await loadTestWorkspace({
      [file]: '{ "profiles": [\n"cratis/fundamentals",\n"cratis/aplication"] }',
    });
    expect(problemLocations).toEqual([`unknown-profile ${file}:3`]);
    expect(problems[0].fix).toBe('Did you mean "cratis/application"?');
    expect(listActiveIds("cratis/", "skill")).toEqual(fundamentals);
  });

  test.each([
    ["empty", "", "invalid-json .cratis/ai.json:1"],
    ["a list", "[]", "invalid-value .cratis/ai.json:1"],
    ["nested too deeply", "[".repeat(500_000), "invalid-json .cratis/ai.json:1"],
    ["over 1 MiB", `{}${" ".repeat(1024 * 1024)}`, "file-too-large .cratis/ai.json:"],
  ])("a file that is %s", async (_name, content, problem) => {
    const { listActiveIds, problemLocations } = await loadTestWorkspace({ [file]: content });
    expect(problemLocations).toEqual([problem]);
    expect(listActiveIds("cratis/", "rule")).toContain("general");
    expect(listActiveIds("cratis/", "skill")).toEqual([]);
  });

  test("a syntax error does not enable what the file disables", async () => {
    const { getCapability, problemLocations } = await loadTestWorkspace({
      [file]: '{ "profiles": [] "capabilities": { "cratis/general": false, "subagent": { "enabled": false } } }',
    });
    expect(problemLocations).toEqual([`invalid-json ${file}:1`]);
    expect(["cratis/general", "subagent/planner"].map((id) => getCapability(id).active)).toEqual([false, false]);
  });

  test("a file with thousands of errors", async () => {
    const { listActiveIds, problems } = await loadTestWorkspace({ [file]: { profiles: Array(20_000).fill(null) } });
    expect(problems[0].cause).toBe('"profiles.0" must be string.');
    expect(listActiveIds("cratis/", "rule")).toContain("general");
  });

  test("arbitrary JSON keeps the guards active and causes no unexpected error", async () => {
    const key = fc.constantFrom(
      "cratis",
      "*",
      "0",
      "01",
      "a\n",
      "~/",
      "__proto__",
      "enabled",
      "root",
      "screenplay",
      "",
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(key, fc.constantFrom(null, 1, true, false)),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(key, tie("value"), { maxKeys: 3 }),
      ),
    }));
    const keys = fc.constantFrom("profiles", "languages", "harnesses", "plugins", "capabilities", "mcpServers");
    const project = createTestProject();
    await fc.assert(
      fc.asyncProperty(fc.dictionary(keys, value), async (content) => {
        project.write({ [file]: JSON.stringify(content) });
        const { getCapability, problems } = await loadTestWorkspace(project);
        expect(getCapability("cratis-hooks/write-guard").active).toBe(true);
        expect(problems.filter(({ code }) => code === "unreadable-file" || code === "internal-error")).toEqual([]);
      }),
      { seed: 7, numRuns: 150 },
    );
  });

  test("a directory instead of the file", async () => {
    const project = createTestProject();
    mkdirSync(project.path(file), { recursive: true });
    expect((await loadTestWorkspace(project)).problemLocations).toEqual([`unreadable-file ${file}:`]);
  });
});

test("profiles in the personal ai.json are a warning, on which only validate --strict fails", async () => {
  const project = createTestProject();
  project.write({ "cratis/ai.json": { profiles: ["cratis/review"] } }, project.agentDir);
  const { runCommand } = await loadTestWorkspace(project);
  expect(await runCommand("validate")).toMatchObject({
    failed: false,
    text: expect.stringContaining('warning: "profiles" has no effect'),
  });
  expect((await runCommand("validate", "--strict")).failed).toBe(true);
  expect(JSON.parse((await runCommand("status", "--json")).text).problems).toMatchObject([{ severity: "warning" }]);
});

test("an empty rule replaces nothing, and a misspelled scope does not make a rule universal", async () => {
  const createRule = (frontMatter: string) => `---\n${frontMatter}\n---\nText.`;
  const { listActiveIds, problems } = await loadTestWorkspace({
    [file]: { plugins: ["team/rules"] },
    "team/rules/a.md": createRule("path: src/**"),
    "team/rules/b.md": createRule("apply_to: ['**/*.cs']"),
    "team/rules/c.md": createRule("global: true\ndate: 2026/01/02"),
    "team/rules/general.md": "\n",
  });
  expect(problems).toMatchObject([
    { code: "invalid-front-matter", fix: 'Did you mean "paths"?' },
    { code: "invalid-front-matter", fix: 'Did you mean "applyTo"?' },
    { code: "questionable-setting", cause: expect.stringContaining("no text") },
  ]);
  expect(listActiveIds("team-rules/")).toEqual(["c"]);
  expect(listActiveIds("cratis/", "rule")).toContain("general");
});

test("another tool's scope key does not make a rule universal, and other metadata does not keep it from loading", async () => {
  const scoped = [
    "files: Dockerfile",
    "path: src",
    "fileMatchPattern: '*.ts'",
    "include: [src/]",
    "on: { edit: '**/*.cs' }",
  ];
  const onRequest = ["trigger: manual", "inclusion: manual"];
  const universal = [
    "scope: project\nsource_file: docs/a.md\nurl: https://example.com/a\ntags: [a.b]",
    "description: '*.ts, and more'\ntrigger: always_on",
    "files: '**/*'",
    "files: src/**\nalwaysApply: true",
  ];
  const rules = Object.entries({ scoped, onRequest, universal }).flatMap(([name, frontMatters]) =>
    frontMatters.map((frontMatter, index) => [`team/rules/${name}${index}.md`, `---\n${frontMatter}\n---\nText.`]),
  );
  const { listActiveIds, problemLocations } = await loadTestWorkspace({
    [file]: { plugins: ["team/rules"] },
    ...Object.fromEntries(rules),
  });
  expect(problemLocations).toEqual(scoped.map((_text, index) => `invalid-front-matter team/rules/scoped${index}.md:1`));
  expect(listActiveIds("team-rules/")).toEqual(universal.map((_text, index) => `universal${index}`));
});

test("code does not run without a required option, which is reported once and before consent", async () => {
  const options = { type: "object", properties: { team: { type: "string" } }, required: ["team"] };
  const entries = [
    ...["a", "b"].map((id) => ({ kind: "service", id, module: "a.ts" })),
    { kind: "rule", file: "c.md" },
  ];
  const { project, problems, runCommand } = await loadTestWorkspace(
    createPluginFiles("acme", entries, { "a.ts": "", "c.md": "Text." }, { options }),
  );
  expect(problems).toMatchObject([
    { code: "invalid-value", cause: expect.stringContaining('acme requires the option "team"') },
  ]);
  await runCommand("trust");
  expect((await loadTestWorkspace(project)).listActiveIds("acme/")).toEqual(["c"]);
  project.write({ [file]: { capabilities: { acme: { team: "core" } } } });
  const configured = await loadTestWorkspace(project);
  expect([configured.listActiveIds("acme/"), configured.problems]).toEqual([["a", "b", "c"], []]);
});
