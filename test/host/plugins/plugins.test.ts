import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const file = ".cratis/ai.json";
const createMarkdown = (frontMatter: string) => `---\n${frontMatter}\n---\nText.\n`;
const createSkill = (name: string) => createMarkdown(`name: ${name}\ndescription: Use for ${name}.`);

describe("manifests", () => {
  test("every problem is reported in one run, with its line, and the valid entries load", async () => {
    const entries = [
      '{ "kind": "rule", "id": "good", "file": "./a.md" }',
      '{ "kind": "rules", "file": "./a.md" }',
      '{ "kind": "rule", "id": "b", "file": "./a.md", "path": ["x"] }',
      '{ "kind": "path-guidance", "id": "c", "file": "./a.md", "paths": [] }',
      '{ "kind": "service", "id": "d", "module": "./missing.ts" }',
      '{ "kind": "service", "id": "e", "module": "../other.ts" }',
      '{ "kind": "rule", "id": "GOOD", "file": "./a.md" }',
      '{ "kind": "rule", "file": "./none/*.md" }',
      '{ "kind": "hook", "id": "f", "event": "tool_call" }',
      '{ "kind": "hook", "id": "g", "event": "tool_call", "match": { "pattern": "(" }, "message": "No." }',
      '{ "kind": "tool", "id": "h", "module": "./a.md", "when": { "profile": ["x"] } }',
      "null",
      '{ "kind": "service", "id": "i", "module": "./a.md" }',
      '{ "kind": "tool", "id": "j", "name": "cratis_tools", "description": "J.", "module": "./a.md" }',
      '{ "kind": "rule", "file": "./a.md", "options": { "type": "object", "properties": { "k": { "type": "strng" } } } }',
      '{ "kind": "rule", "file": "./a.md", "options": { "type": "object", "properties": { "l": { "type": "number", "default": "1" } } } }',
      '{ "kind": "rule", "id": "m", "file": "./a.md", "when": { "profiles": ["cratis/aplication/*"] } }',
    ];
    const manifest = ".cratis/capabilities/acme/manifest.json";
    const { listActiveIds, problemLocations, problems } = await loadTestWorkspace({
      [manifest]: `{ "name": "acme", "capabilities": [\n${entries.join(",\n")}\n] }`,
      ".cratis/capabilities/acme/a.md": "Text.",
      [file]: {},
    });

    expect(listActiveIds("acme/")).toEqual(["good"]);
    expect(problemLocations.map((problem) => problem.replace(manifest, ""))).toEqual([
      "invalid-value :3",
      "unknown-key :4",
      "invalid-value :5",
      "missing-file :6",
      "outside-plugin :7",
      "duplicate-name :8",
      "missing-file :9",
      "invalid-value :10",
      "invalid-value :11",
      "invalid-value :12",
      "unknown-key :12",
      "invalid-value :13",
      "invalid-value :14",
      "duplicate-name :15",
      "invalid-value :16",
      "invalid-value :17",
      "unknown-profile :",
    ]);
    expect(problems.flatMap(({ fix }) => /^Did you mean "(.*)"/.exec(fix)?.[1] ?? [])).toEqual([
      "rule",
      "paths",
      "profiles",
      "cratis/application",
    ]);
  });

  test("an invalid plugin gives one problem, and the others load", async () => {
    const rule = [{ kind: "rule", file: "a.md" }];
    const { listActiveIds, problemLocations } = await loadTestWorkspace({
      [file]: { capabilities: { "broken/a": true } },
      ".cratis/capabilities/broken/manifest.json": "{",
      ...createPluginFiles("good", rule, { "a.md": "Text." }),
      ...createPluginFiles("impostor", rule, { "a.md": "Text." }, { name: "Cratis-Hooks" }),
      ...createPluginFiles("typo", rule, { "a.md": "Text." }, { wen: {} }),
      ...createPluginFiles("versioned", rule, { "a.md": "Text." }, { author: "1" }),
    });
    expect([
      listActiveIds("good/"),
      listActiveIds("typo/"),
      listActiveIds("Cratis-Hooks/"),
      listActiveIds("versioned/"),
    ]).toEqual([["a"], [], [], ["a"]]);
    expect(problemLocations.map((problem) => problem.replace(/\.cratis.capabilities.|.manifest.json.*/g, ""))).toEqual([
      "invalid-json broken",
      "unknown-key typo",
      "unknown-key versioned",
      "duplicate-name impostor",
    ]);
  });

  test("load from the user's directory, a listed directory and an installed package; a second tool of a name is off", async () => {
    const createToolPlugin = (name: string, directory: string) => ({
      [`${directory}/manifest.json`]: {
        name,
        capabilities: [
          { kind: "tool", id: "t", name: name === "listed" ? "other" : "same", description: "T.", module: ".\\t.ts" },
        ],
      },
      [`${directory}/t.ts`]: "",
    });
    const project = createTestProject({
      [file]: { plugins: ["./my tools", "@acme/pi", "my tools/"] },
      ...createToolPlugin("listed", "my tools"),
      ...createToolPlugin("installed", "node_modules/@acme/pi"),
    });
    project.write(createToolPlugin("mine", "cratis/capabilities/mine"), project.agentDir);
    const before = await loadTestWorkspace(project);
    expect(before.problems).toMatchObject([{ code: "duplicate-name" }]);
    await before.runCommand("trust");

    const { getCapability, problems } = await loadTestWorkspace(project);
    expect(["mine/t", "listed/t", "installed/t"].map((id) => getCapability(id).active)).toEqual([true, true, false]);
    expect(problems).toMatchObject([
      { code: "duplicate-name", cause: 'installed/t is off: mine/t already has the tool name "same".' },
    ]);
  });

  test("a condition cannot test files outside the repository", async () => {
    const createFileConditionRule = (id: string, path: string) => ({
      kind: "rule",
      id,
      file: "a.md",
      when: { files: [path] },
    });
    const rules = [
      createFileConditionRule("in", "*.txt"),
      createFileConditionRule("up", "../home/.pi"),
      createFileConditionRule("glob", "../*"),
    ];
    const { listActiveIds } = await loadTestWorkspace({
      ...createPluginFiles("acme", rules, { "a.md": "Text." }),
      "a.txt": "",
    });
    expect(listActiveIds("acme/")).toEqual(["in"]);
  });

  test("a linked directory cannot bring in text from outside the repository", async () => {
    const project = createTestProject({
      [file]: { plugins: ["./team"] },
      "team/rules/own.md": "Own.",
      "shared/inside.md": "Inside.",
    });
    project.write({ "notes/private.md": "Private." }, project.home);
    symlinkSync(`${project.home}/notes`, project.path("team/rules/out"), "junction");
    symlinkSync(`${project.home}/notes`, project.path("team/prompts"), "junction");
    symlinkSync(project.path("shared"), project.path("team/rules/in"), "junction");
    const { listActiveIds, problemLocations } = await loadTestWorkspace(project);
    expect(listActiveIds("team/")).toEqual(["rules/in/inside", "rules/own"]);
    expect(problemLocations).toEqual(["outside-repository team/prompts:"]);
  });
});

describe("a directory without a manifest", () => {
  test("a corpus checkout extends the profiles, and its entries replace packaged ones of the same name", async () => {
    const corpus = {
      "profile-catalog.json": {
        publicProfiles: [
          {
            id: "cratis/fundamentals",
            availableTargets: ["cratis-fundamentals-concept", "cratis-observability"],
            composes: ["acme/extra"],
          },
        ],
        engineeringProfiles: [{ id: "acme/extra", availableTargets: ["orleans"], owner: "them" }],
      },
      "mcp-servers.json": {
        schemaVersion: "1.2",
        servers: [
          { id: "db", profiles: ["cratis/fundamentals"], transport: "stdio", command: "db", args: [] },
          { id: "bad" },
        ],
      },
      ...Object.fromEntries(
        ["cratis-fundamentals-concept", "orleans", "unselected"].map((name) => [
          `skills/${name}/SKILL.md`,
          createSkill(name),
        ]),
      ),
      "rules/general.md": "Theirs.",
      "rules/orleans.md": createMarkdown('applyTo: "**/*.cs"\nprofile: framework'),
      "rules/styles.md": createMarkdown('applyTo: "**/*.css"'),
      "rules/sharp.md": createMarkdown('applyTo: "**/*.cs"'),
      "prompts/add-concept.prompt.md": createMarkdown("description: Adds."),
      "agents/README.md": "About these.",
    };
    const files = Object.entries(corpus).map(([path, content]) => [`AI/.cratis/ai/${path}`, content]);
    const { listActiveIds, getCapability, problemLocations } = await loadTestWorkspace({
      [file]: { profiles: ["cratis/fundamentals"], languages: ["go"], plugins: ["./AI"] },
      ...Object.fromEntries(files),
    });

    expect(listActiveIds("cratis-ai/")).toEqual([
      "skills/cratis-fundamentals-concept",
      "skills/orleans",
      "rules/general",
      "rules/styles",
      "prompts/add-concept",
    ]);
    expect(listActiveIds("cratis/", "skill")).toEqual(["cratis-observability"]);
    expect(["cratis/general", "cratis/add-concept", "cratis-ai/db"].map((id) => getCapability(id).reason)).toEqual([
      "replaced by cratis-ai/rules/general",
      "replaced by cratis-ai/prompts/add-concept",
      "needs your consent",
    ]);
    expect(problemLocations).toEqual([expect.stringMatching(/^invalid-value AI\/.cratis\/ai\/mcp-servers.json:\d+$/)]);
  });

  test.each([
    [".gitkeep", true],
    ["own.md", false],
  ])("with .cratis/ai/rules/%s, packaged path guidance is active: %s", async (name, isActive) => {
    const { getCapability } = await loadTestWorkspace({
      [`.cratis/ai/rules/${name}`]: createMarkdown("paths: src/**"),
    });
    expect(getCapability("cratis-path-guidance/csharp").active).toBe(isActive);
  });

  test("the rule directories of Claude Code, Copilot and Cursor load as those tools read them", async () => {
    const { plan, problemLocations } = await loadTestWorkspace({
      [file]: { plugins: [".claude/rules", ".github", ".cursor/rules"] },
      ".claude/rules/always.md": "Text.",
      ".claude/rules/api/rest.md": createMarkdown("paths:\n  - src/**/*.{ts, tsx}\n  - **/api/**"),
      ".github/instructions/py.instructions.md": createMarkdown('applyTo: "**/*.py, lib/**"'),
      ".github/instructions/all.instructions.md": createMarkdown("applyTo: '**'"),
      ".github/instructions/asked.instructions.md": "Text.",
      ".cursor/rules/ts.mdc": createMarkdown("description:\nglobs: *.ts,src/*.tsx\nalwaysApply: false"),
      ".cursor/rules/always.MDC": createMarkdown("globs: *.go\nalwaysApply: true"),
      ".cursor/rules/asked.mdc": createMarkdown("description: On request\nglobs:\nalwaysApply: false"),
    });
    const own = plan.capabilities.filter(({ capability }) => capability.origin === "project");
    expect(problemLocations).toEqual([]);
    expect(
      Object.fromEntries(
        own.map(({ active, capability }) => [capability.id, active && (capability.paths ?? "always")]),
      ),
    ).toEqual({
      "claude-rules/always": "always",
      "claude-rules/api/rest": ["src/**/*.{ts,tsx}", "**/api/**"],
      "github/instructions/all": "always",
      "github/instructions/asked": false,
      "github/instructions/py": ["**/*.py", "lib/**"],
      "cursor-rules/always": "always",
      "cursor-rules/asked": false,
      "cursor-rules/ts": ["**/*.ts", "src/*.tsx"],
    });
  });

  test("a directory of rules keeps those under agents/, and no README or project's documentation becomes a rule", async () => {
    const { listActiveIds, problemLocations } = await loadTestWorkspace({
      [file]: { plugins: [".claude/rules", ".", "left-pad", "./empty"] },
      ".claude/rules/a.md": "Text.",
      ".claude/rules/agents/b.md": "Text.",
      ".claude/rules/README.md": "About these.",
      "node_modules/left-pad/package.json": {},
      "node_modules/left-pad/manual.md": "Text.",
      "empty/.keep": "",
    });
    expect([listActiveIds("claude-rules/"), listActiveIds("project/"), listActiveIds("left-pad/")]).toEqual([
      ["a", "agents/b"],
      [],
      [],
    ]);
    expect(problemLocations).toEqual([
      "missing-plugin :",
      "missing-plugin node_modules/left-pad:",
      "missing-plugin empty:",
    ]);
  });

  test.each(["constructor", "__proto__"])("`profile: %s` is ignored like any other unknown value", async (profile) => {
    const { listActiveIds, problemLocations } = await loadTestWorkspace({
      [file]: { plugins: ["./team"] },
      "team/rules/a.md": createMarkdown(`profile: ${profile}`),
    });
    expect([listActiveIds("team/"), problemLocations]).toEqual([["rules/a"], []]);
  });

  test("a file with invalid front matter is skipped, and the others load", async () => {
    const { listActiveIds, problemLocations } = await loadTestWorkspace({
      [file]: { plugins: ["./team"] },
      "team/skills/good/SKILL.md": createSkill("good"),
      "team/skills/bare/SKILL.md": createMarkdown("name: bare"),
      "team/rules/colon.md": createMarkdown("description: Fine\ntitle: Use when: ever"),
      "team/rules/nowhere.md": createMarkdown("paths: []"),
    });
    expect(listActiveIds("team/")).toEqual(["skills/good"]);
    expect(problemLocations).toEqual([
      "invalid-front-matter team/skills/bare/SKILL.md:1",
      "invalid-front-matter team/rules/colon.md:3",
      "invalid-front-matter team/rules/nowhere.md:1",
    ]);
  });
});
