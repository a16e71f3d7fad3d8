import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { resolvePackagePath } from "../../../host/base/package-root.ts";
import packageJson from "../../../package.json" with { type: "json" };
import { runGit } from "../../support/git.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const file = ".cratis/ai.json";

describe("enable and disable", () => {
  test("keep the file's other keys, comments and layout", async () => {
    const before = '{\r\n\t// ours\r\n\t"zeta": 1,\r\n\t"profiles": ["cratis/review", "cratis/cli"]\r\n}\r\n';
    const { project, runCommand } = await loadTestWorkspace({ [file]: before });
    await runCommand("disable", "cratis/general");
    await runCommand("enable", "cratis/orleans");
    await runCommand("enable", "Cratis/General");
    const added = ',\r\n\t"capabilities": {\r\n\t\t"cratis/general": true,\r\n\t\t"cratis/orleans": true\r\n\t}';
    expect(project.read(file)).toBe(before.replace('cli"]', `cli"]${added}`));
  });

  test("keep a key's options, and report when a more specific key takes precedence", async () => {
    const { project, runCommand } = await loadTestWorkspace({
      [file]: { capabilities: { cratis: { exposure: "direct" }, "cratis/general": true } },
    });
    expect((await runCommand("disable", "cratis")).text).toBe(
      'Set cratis to false.\n  cratis/general stays on: enabled by "cratis/general" in ai.json',
    );
    expect(JSON.parse(project.read(file)).capabilities.cratis).toEqual({ exposure: "direct", enabled: false });
  });

  test.each(["subagent", "clax", "cratis/general"])(
    "without an ai.json, disable %s changes nothing else",
    async (id) => {
      const { project, runCommand, listActiveIds } = await loadTestWorkspace({ "go.mod": "" });
      await runCommand("disable", id);
      const after = await loadTestWorkspace(project);
      expect(after.listActiveIds("")).toEqual(listActiveIds("").filter((other) => !`${other}/`.startsWith(`${id}/`)));
      expect(after.problems).toEqual([]);
    },
  );

  test("keep the edits of concurrent commands, also after a killed one left its lock", async () => {
    const { project, listActiveIds } = await loadTestWorkspace({ [`${file}.lock/keep`]: "" });
    utimesSync(project.path(`${file}.lock`), 1, 1);
    const { runCommand } = await loadTestWorkspace(project);
    const [first, ...others] = listActiveIds("", "skill").slice(0, 7);
    await runCommand("disable", first);
    await Promise.all(others.map((id) => project.cli("disable", id)));
    const { capabilities } = JSON.parse(project.read(file));
    expect([first, ...others].map((id) => capabilities[id])).toEqual(Array(7).fill(false));
    expect(readdirSync(project.path(".cratis"))).toEqual(["ai.json"]);
  });

  test("report when a setting needs consent", async () => {
    const { runCommand } = await loadTestWorkspace({ [file]: {} });
    expect((await runCommand("disable", "cratis-hooks/write-guard")).text).toContain(
      "cratis-hooks/write-guard stays on: the setting needs your consent",
    );
  });

  test("change nothing for an unknown id or a broken file", async () => {
    const { project, runCommand } = await loadTestWorkspace({ [file]: '{ "profiles": [' });
    await expect(runCommand("disable", "cratis/genral")).rejects.toThrow('Did you mean "cratis/general"?');
    await expect(runCommand("disable", "cratis/general")).rejects.toThrow(/ai\.json:1: The file is not valid JSON/);
    await expect(runCommand("init")).rejects.toThrow("not valid JSON");
    expect(project.read(file)).toBe('{ "profiles": [');
  });
});

test.each([
  ['{ "profiles": "cratis/cli" }', "must be array"],
  ['{ "capabilities": [] }', "must be object"],
  [Buffer.from('{ "owner": "Åse" }', "latin1"), "Save it as UTF-8"],
])("no command rewrites a file of which a part would be lost: %s", async (content, message) => {
  const { project, runCommand } = await loadTestWorkspace({ [file]: content });
  await expect(runCommand("init")).rejects.toThrow(message);
  await expect(runCommand("disable", "cratis/general")).rejects.toThrow(message);
  expect(readFileSync(project.path(file))).toEqual(Buffer.from(content));
});

test("no command writes through a link that leaves the repository", async () => {
  const project = createTestProject({ ".git/HEAD": "" });
  project.write({ "elsewhere/keep": "" }, project.home);
  symlinkSync(`${project.home}/elsewhere`, project.path(".cratis"), "junction");
  const { runCommand } = await loadTestWorkspace(project);
  for (const args of [["init"], ["disable", "cratis"], ["new", "acme"]]) {
    await expect(runCommand(...args)).rejects.toThrow("outside the repository");
  }
  expect(readdirSync(`${project.home}/elsewhere`)).toEqual(["keep"]);
});

describe("init", () => {
  test("keeps Clax's options when it disables Clax", async () => {
    const { project, runCommand } = await loadTestWorkspace({
      [file]: { capabilities: { Clax: { exposure: "direct" } } },
    });
    await runCommand("init", "--no-clax");
    expect(JSON.parse(project.read(file)).capabilities).toEqual({ Clax: { exposure: "direct", enabled: false } });
  });

  test.each([
    [
      {
        "src/App.csproj": '<PackageReference Include="Cratis.Arc" />',
        "web/package.json": '"@cratis/arc.react"',
        "web/a.tsx": "",
      },
      ["cratis/application/arc-only", "cratis/application/react"],
      ["csharp", "typescript"],
    ],
    [{ "App.csproj": '<PackageReference Include="Cratis" />' }, ["cratis/application/csharp"], ["csharp"]],
    [{ "go.mod": "module x", "node_modules/x/package.json": '"typescript"' }, ["cratis/language/go"], ["go"]],
    [{}, ["cratis/review"], []],
  ])("detects profiles from %j", async (files, profiles, languages) => {
    const { project, runCommand } = await loadTestWorkspace(files);
    await runCommand("init");
    const written = JSON.parse(project.read(file));
    expect(written).toMatchObject({ profiles, languages, capabilities: { clax: true } });
    expect(JSON.parse(project.read(`.cratis/${written.$schema}`)).properties.profiles.description).toContain(
      "Profile ids",
    );
    expect((await loadTestWorkspace(project)).problems).toEqual([]);
  });

  test("keeps existing keys, and accepts --profile and --no-clax", async () => {
    const { project, runCommand } = await loadTestWorkspace({
      [file]: { profiles: ["cratis/cli"], theirs: 1 },
      "go.mod": "",
    });
    await runCommand("init", "--no-clax");
    await runCommand("init");
    expect(JSON.parse(project.read(file))).toEqual({
      profiles: ["cratis/cli"],
      theirs: 1,
      capabilities: { clax: false },
    });
    await expect(runCommand("init", "--profile", "cratis/reveiw")).rejects.toThrow('Did you mean "cratis/review"?');
    await runCommand("init", "--profile", "cratis/review");
    expect(JSON.parse(project.read(file)).profiles).toEqual(["cratis/review"]);
  });
});

test("explain reports what applies to a file, and why a capability is off", async () => {
  const { runCommand } = await loadTestWorkspace({
    [file]: { profiles: ["cratis/specifications/dotnet"], languages: ["csharp"] },
  });
  const { text } = await runCommand("explain", "src/for_A/when_b.cs");
  expect(text).toMatch(/● cratis-path-guidance\/csharp +path-guidance +\d+ characters on first touch \(\*\*\/\*\.cs\)/);
  expect(text).toMatch(/● cratis\/cratis-specifications-csharp +skill +hinted on first touch/);
  expect(text).toMatch(/○ cratis-path-guidance\/vertical-slices .*off: no profile is cratis\/application/);
  expect(text.split("What does not match")[0]).not.toContain("cratis-path-guidance/typescript");
  expect((await runCommand("explain", "cratis-path-guidance/go")).text).toContain(
    'cratis-path-guidance/go is off: "languages" lacks go',
  );
});

test("types follow the manifest, and validate reports stale ones", async () => {
  const createToolPlugin = (properties: object) =>
    createPluginFiles(
      "acme",
      [
        {
          kind: "tool",
          id: "t",
          name: "t",
          description: "T.",
          module: "./t.ts",
          parameters: { type: "object", properties },
        },
      ],
      { "t.ts": "" },
    );
  const { project, runCommand } = await loadTestWorkspace(
    createToolPlugin({ description: { type: "string", description: "Old." } }),
  );
  await runCommand("types");
  project.write(createToolPlugin({ description: { type: "string", description: "Reworded." } }));
  expect((await runCommand("validate")).failed).toBeUndefined();
  project.write(createToolPlugin({ description: { type: "number" } }));
  expect(await runCommand("validate")).toMatchObject({ failed: true, text: expect.stringContaining("[stale-types]") });
  await runCommand("types");
  expect((await runCommand("validate")).failed).toBeUndefined();
});

test("the command line exits 1 on a problem, over a budget or when misused, and status prints its JSON", async () => {
  const project = createTestProject({ [file]: { profiles: ["cratis/review"] } });
  const broken = createTestProject({ [file]: { profiles: ["nope"] } });
  const runs = await Promise.all([
    project.cli("validate", "--budget", "30000"),
    project.cli("validate", "--budget", "100"),
    project.cli("validate", "--budget", "lots"),
    broken.cli("validate"),
    project.cli("stauts"),
    broken.cli("status", "--json"),
  ]);
  expect(runs.map(({ code }) => code)).toEqual([0, 1, 1, 1, 1, 0]);
  expect(runs[1].stdout).toContain("[over-budget]");
  expect(runs[4].stdout).toContain('Did you mean "status"?');
  const status = JSON.parse(runs[5].stdout);
  expect(status.problems).toEqual([
    {
      code: "unknown-profile",
      severity: "error",
      file: broken.path(file),
      line: 3,
      message: expect.stringContaining('"nope"'),
    },
  ]);
  expect(status.capabilities).toContainEqual({
    id: "cratis/general",
    kind: "rule",
    active: true,
    reason: "on by default",
    contextChars: expect.any(Number),
  });
  expect(status.contextChars).toBeGreaterThan(0);
});

test.each([
  [{}, "cratis/review: no file selects another profile"],
  [{ "api/go.mod": "module shop" }, "cratis/language/go: the project has api/go.mod"],
  [{ "a.csproj": "", "b.csproj": "Cratis.Arc" }, "cratis/application/arc-only: b.csproj contains Cratis.Arc"],
  [
    { "a.csproj": "Cratis.Arc Cratis.Chronicle" },
    "cratis/application/csharp: a.csproj contains Cratis.Arc and Chronicle",
  ],
])("init says why it selects a profile for %j", async (files, reason) => {
  const { runCommand } = await loadTestWorkspace(files);
  expect((await runCommand("init")).text).toContain(`\n  ${reason}`);
});

test("a warning in ai.json fails neither an edit nor install", async () => {
  const { project, runCommand } = await loadTestWorkspace({ [file]: { mcpServers: { screenplay: { root: null } } } });
  await runCommand("enable", "clax");
  expect(JSON.parse(project.read(file)).capabilities).toEqual({ clax: true });
  expect(await runCommand("install")).toEqual({ text: "No Git or npm source is listed in ai.json." });
});

test("mcp remove deletes only a plugin that has nothing but that server", async () => {
  const server = { kind: "mcp-server", id: "db", command: "node" };
  const { project, runCommand } = await loadTestWorkspace({
    ".cratis/capabilities/db/manifest.json": { name: "db", capabilities: [server] },
    ".cratis/capabilities/db/server.mjs": "",
    ".cratis/capabilities/two/manifest.json": {
      name: "two",
      capabilities: [{ ...server, id: "one" }, { kind: "invalid" }],
    },
  });
  await runCommand("mcp", "add", "docs", "--", "docs-server", "-h", "localhost");
  project.write({ ".cratis/capabilities/docs/.DS_Store": "" });
  expect(await runCommand("mcp", "remove", "docs")).toMatchObject({ reload: true });
  await expect(runCommand("mcp", "remove", "docs")).rejects.toThrow('There is no MCP server "docs"');
  for (const id of ["db/db", "two/one", "cratis-mcp/playwright"])
    await expect(runCommand("mcp", "remove", id)).rejects.toThrow(`cratis-pi disable ${id}`);
  expect(readdirSync(project.path(".cratis/capabilities"))).toEqual(["db", "two"]);
});

test("init and new write no machine-specific path into committed files, and types recreates the editor files", async () => {
  const { project, runCommand } = await loadTestWorkspace({});
  runGit(project.root, "init");
  await runCommand("init");
  await runCommand("new", "acme");
  const committedFiles = runGit(project.root, "ls-files", "--others", "--exclude-standard").trim().split("\n");
  expect(committedFiles).toContain(file);
  expect(committedFiles.filter((path) => project.read(path).includes("dist/"))).toEqual([]);

  rmSync(project.path(".cratis/.editor"), { recursive: true });
  await runCommand("types");
  const readReferencedJson = (path: string, key: string) =>
    JSON.parse(readFileSync(resolve(dirname(project.path(path)), JSON.parse(project.read(path))[key]), "utf8"));
  expect(readReferencedJson(".cratis/capabilities/acme/manifest.json", "$schema").required).toContain("capabilities");
  const { paths } = readReferencedJson(".cratis/capabilities/acme/tsconfig.json", "extends").compilerOptions;
  expect(paths).toEqual({
    "@cratis/pi": [resolvePackagePath(packageJson.exports["."].types.slice(2))],
    "@cratis/pi/testing": [resolvePackagePath(packageJson.exports["./testing"].types.slice(2))],
  });
});

test("validate counts the capabilities that wait for consent", async () => {
  const tool = { kind: "tool", id: "echo", name: "acme_echo", description: "Echoes.", module: "./echo.ts" };
  const { plan, runCommand } = await loadTestWorkspace(
    createPluginFiles("acme", [tool], { "echo.ts": "export default () => 1;" }),
  );
  const overBudget = await runCommand("validate", "--budget", String(plan.contextChars));
  expect(overBudget).toMatchObject({ failed: true, text: expect.stringContaining("[over-budget]") });
  const withoutConsent = await runCommand("validate");
  await runCommand("trust");
  const { contextChars } = JSON.parse((await runCommand("status", "--json")).text);
  expect(withoutConsent.text).toBe(`No problems. Each request grows by ${contextChars} characters.`);
});

test("types writes the editor files for a scaffold that was moved to the personal directory", async () => {
  const { project, runCommand } = await loadTestWorkspace({});
  await runCommand("new", "acme");
  const directory = resolve(project.agentDir, "cratis/capabilities/acme");
  mkdirSync(dirname(directory), { recursive: true });
  renameSync(project.path(".cratis/capabilities/acme"), directory);
  await runCommand("types");
  const readJson = (path) => JSON.parse(readFileSync(resolve(directory, path), "utf8"));
  expect(readJson(readJson("tsconfig.json").extends).compilerOptions.paths).toHaveProperty(["@cratis/pi"]);
  expect(readJson(readJson("manifest.json").$schema)).toHaveProperty("$schema");
});

test("--help describes its own command, and an unknown profile names a file that exists", async () => {
  const { problems, runCommand } = await loadTestWorkspace({ [file]: { profiles: ["nope"] } });
  expect((await runCommand("remove", "--help")).text).toBe(
    "Usage: cratis-pi remove <name> [--user]\nRemove a source and its pin",
  );
  const profilesPage = resolvePackagePath("docs/profiles.md");
  expect(problems[0].fix).toContain(profilesPage);
  await expect(runCommand("init", "--profile", "nope")).rejects.toThrow(profilesPage);
  expect(readFileSync(profilesPage, "utf8")).toContain("cratis/review");
});

test("init after another command wrote ai.json offers the detected profiles", async () => {
  const { runCommand } = await loadTestWorkspace({ "go.mod": "module shop" });
  await runCommand("disable", "cratis/general");
  expect((await runCommand("init")).text).toContain("run: cratis-pi init --profile cratis/language/go");
  await runCommand("init", "--profile", "cratis/language/go");
  expect((await runCommand("init")).text).not.toContain("--profile");
});

test.each([
  ["status", "--jsno", "Unknown option '--jsno'"],
  ["validate", "--budget", "Option '--budget <value>' argument missing"],
  ["init", "shop", "Unexpected argument 'shop'"],
  ["untrust", "../other", "Unexpected argument '../other'"],
  ["types", "--check", "Unknown option '--check'"],
])("%s refuses %s and shows its usage", async (name, argument, cause) => {
  const { runCommand } = await loadTestWorkspace({});
  await expect(runCommand(name, argument)).rejects.toThrow(`${cause}.\nUsage: cratis-pi ${name}`);
});
