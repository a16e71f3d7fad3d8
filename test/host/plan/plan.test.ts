import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { selectCapabilitiesForEntry } from "../../../host/plan/entry-selection.ts";
import { resolveProfiles } from "../../../host/plan/profiles.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const file = ".cratis/ai.json";
const createAdviceHook = (id: string, rest = {}) => ({
  kind: "hook",
  id,
  event: "tool_result",
  match: { tools: ["x"] },
  message: "Hi.",
  ...rest,
});

describe("profiles", () => {
  test("a composed profile needs a shared language, and a listed one does not", async () => {
    const listActiveSkills = async (aiJson: object) =>
      (await loadTestWorkspace({ [file]: aiJson })).listActiveIds("cratis/", "skill");
    const kotlin = "cratis-chronicle-client-kotlin";
    expect(await listActiveSkills({ profiles: ["cratis/chronicle"], languages: ["csharp"] })).not.toContain(kotlin);
    expect(await listActiveSkills({ profiles: ["cratis/chronicle"], languages: [] })).toContain(kotlin);
    expect(await listActiveSkills({ profiles: ["cratis/chronicle/client-kotlin"], languages: ["csharp"] })).toContain(
      kotlin,
    );
    expect(await listActiveSkills({ profiles: ["cratis/chronicle/client-java"], languages: ["java"] })).toEqual([
      kotlin,
      "cratis-commits-and-pull-requests",
    ]);
    expect(await listActiveSkills({})).toEqual([]);
  });

  test("resolve to exactly those reachable through profiles with a matching language, including in cycles", async () => {
    const id = fc.constantFrom(..."abcdefgh");
    const languages = fc.subarray(["x", "y", "language-agnostic"]);
    const profiles = fc.uniqueArray(fc.record({ id, composes: fc.array(id), languages }), {
      selector: (each) => each.id,
    });
    await fc.assert(
      fc.property(profiles, fc.array(id), fc.subarray(["x", "y"]), (all, listed, projectLanguages) => {
        const catalog = new Map(all.map((profile) => [profile.id, profile]));
        const reached = new Set<string>();
        const visit = (name: string, isListed: boolean) => {
          const profile = catalog.get(name);
          const matchesLanguages = (supported: string[]) =>
            !supported.length ||
            !projectLanguages.length ||
            supported.some((each) => each === "language-agnostic" || projectLanguages.includes(each));
          if (!profile || reached.has(name) || !(isListed || matchesLanguages(profile.languages))) return;
          reached.add(name);
          for (const part of profile.composes) visit(part, false);
        };
        for (const name of listed) visit(name, true);
        expect(new Set(resolveProfiles(catalog, listed, projectLanguages))).toEqual(reached);
      }),
      { seed: 1 },
    );
  });

  test("select rules by the resolved set, and filter them by whole extensions", async () => {
    const { listActiveIds } = await loadTestWorkspace({
      [file]: { profiles: ["cratis/full/kotlin"], languages: ["kotlin"] },
    });
    expect(listActiveIds("cratis/", "rule")).toContain("application-profile");
    expect(listActiveIds("cratis/", "rule")).not.toContain("framework");
    expect(listActiveIds("cratis-path-guidance/")).toEqual(
      expect.arrayContaining(["kotlin", "screenplay", "github-actions"]),
    );
    for (const id of ["csharp", "typescript", "documentation"])
      expect(listActiveIds("cratis-path-guidance/")).not.toContain(id);
  });
});

describe("conditions", () => {
  test.each([
    [{ profiles: ["cratis/arc/*"] }, true],
    [{ listedProfiles: ["cratis/arc/*"] }, false],
    [{ listedProfiles: ["Cratis/Application/React"] }, true],
    [{ languages: ["go"] }, false],
    [{ languages: ["go", "typescript"] }, true],
    [{ files: ["src/*.sln"] }, true],
    [{ files: ["package.json"] }, false],
    [{ harnesses: ["pi"] }, true],
    [{ aiJson: false }, false],
    [{ claxConfig: true }, false],
    [{ managed: true }, false],
    [{ tools: ["Agent"] }, true],
    [{ aiJson: true, languages: ["go"] }, false],
    [[{ aiJson: true }, { languages: ["go"] }], true],
  ])("%j is %s", async (condition, isSatisfied) => {
    const files = {
      [file]: {
        profiles: ["cratis/application/react"],
        languages: ["typescript"],
        capabilities: { "acme/forced-*": true },
      },
      "src/A.sln": "",
      ...createPluginFiles("acme", [
        createAdviceHook("when", { when: condition }),
        createAdviceHook("unless", { unless: condition }),
        createAdviceHook("forced-when", { when: condition }),
        createAdviceHook("forced-unless", { unless: condition }),
      ]),
    };
    const { listActiveIds, problemLocations } = await loadTestWorkspace(files, {
      pi: { toolOwners: new Map([["Agent", "other"]]) },
    });
    expect(problemLocations).toEqual([]);
    expect(listActiveIds("acme/")).toEqual(
      isSatisfied ? ["when", "forced-when"] : ["unless", "forced-when", "forced-unless"],
    );
  });

  test("outside Pi, the reason notes a condition that only Pi can evaluate", async () => {
    const { getCapability } = await loadTestWorkspace(
      createPluginFiles("acme", [createAdviceHook("a", { unless: { tools: ["Agent"] } })]),
    );
    expect(getCapability("acme/a")).toMatchObject({
      active: true,
      reason: "on by default (only Pi knows whether an extension has the tool Agent)",
    });
  });

  test.each([
    ["no extension", {}, true],
    ["its own guidance", { "cratis-path-guidance": "" }, false],
    ["universal-only rules", { "cratis-rules": "import '../shared/rules.ts'" }, true],
    [
      "rules that also handle results",
      { "cratis-rules": "import '../shared/rules.ts'; listActiveIds('tool_result')" },
      false,
    ],
    ["rules that cannot be recognised", { "cratis-rules": 'import "../shared/rules.ts"' }, false],
  ])("guidance in a managed installation with %s", async (_name, extensions, isActive) => {
    const files = Object.fromEntries(
      Object.entries(extensions).map(([name, source]) => [`.pi/extensions/${name}/index.ts`, source]),
    );
    const { getCapability } = await loadTestWorkspace({ ".cratis/ai.manifest.json": {}, ...files });
    expect([
      getCapability("cratis-path-guidance/csharp").active,
      getCapability("cratis-path-guidance/skill-hints").active,
    ]).toEqual([isActive, isActive]);
    expect(getCapability("cratis/general").reason).toMatch(
      /^disabled by its "unless" condition: a managed installation/,
    );
  });

  test("a managed installation that this Pi does not load disables nothing", async () => {
    const project = createTestProject({ [file]: {}, ".cratis/ai.manifest.json": {}, "src/a": "" });
    expect((await loadTestWorkspace(project, { cwd: "src" })).getCapability("cratis/general").active).toBe(true);
    expect(
      (await loadTestWorkspace(project, { pi: { isProjectTrusted: false } })).getCapability("cratis/general").active,
    ).toBe(true);
  });
});

describe("settings", () => {
  const acme = createPluginFiles(
    "acme",
    ["a-one", "a-two", "b-one"].map((id) => createAdviceHook(id)),
    {},
    { options: { type: "object", properties: { size: { type: "integer", default: 1 }, tone: { type: "string" } } } },
  );

  test("the most specific key wins, in any order", async () => {
    const entries = [
      ["*", true],
      ["acme", false],
      ["acme/a-*", true],
      ["ACME/a-two", false],
    ];
    for (const ordered of [entries, entries.toReversed()]) {
      expect(
        (await loadTestWorkspace({ ...acme, [file]: { capabilities: Object.fromEntries(ordered) } })).listActiveIds(
          "acme/",
        ),
      ).toEqual(["a-one"]);
    }
  });

  test("options do not enable a capability, override defaults, and an invalid one falls back to its default", async () => {
    const capabilities = {
      acme: { enabled: false, tone: "dry" },
      "acme/a-one": { size: 2 },
      "acme/a-two": { enabled: true, size: "big" },
    };
    const { getCapability, listActiveIds, problems } = await loadTestWorkspace({ ...acme, [file]: { capabilities } });
    expect(listActiveIds("acme/")).toEqual(["a-two"]);
    expect([getCapability("acme/a-one").options, getCapability("acme/a-two").options]).toEqual([
      { size: 2, tone: "dry" },
      { size: 1, tone: "dry" },
    ]);
    expect(problems.map(({ cause }) => cause)).toEqual(['"size" must be integer.']);
  });

  test("project settings override personal settings", async () => {
    const project = createTestProject({ ...acme, [file]: { capabilities: { "acme/a-*": true } } });
    project.write(
      { "cratis/ai.json": { capabilities: { "acme/a-one": false, "acme/b-one": false, "elsewhere/thing": false } } },
      project.agentDir,
    );
    const { listActiveIds, problems } = await loadTestWorkspace(project);
    expect(listActiveIds("acme/")).toEqual(["a-one", "a-two"]);
    expect(problems).toEqual([]);
  });
});

test("each active external capability belongs to one entry, and cratis takes the unclaimed kinds", async () => {
  const workspace = await loadTestWorkspace(
    createPluginFiles(
      "acme",
      [createAdviceHook("hook"), { kind: "rule", id: "rule", file: "a.md" }],
      { "a.md": "Text." },
      { claims: ["rule"] },
    ),
  );
  const assignments = workspace.plugins.flatMap(({ name }) =>
    selectCapabilitiesForEntry(name, workspace)
      .filter(({ plugin }) => plugin.name === "acme")
      .map(({ capability }) => `${capability.id} ${name}`),
  );
  expect(assignments.toSorted()).toEqual(["acme/hook cratis-hooks", "acme/rule cratis"]);
});
