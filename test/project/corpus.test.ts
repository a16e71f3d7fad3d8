import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { nameMatcher, pathMatcher } from "../../host/base/globs.ts";
import { readMarkdown } from "../../host/base/markdown.ts";
import { listFiles } from "../../host/base/walk.ts";
import { buildCatalog, resolveProfiles } from "../../host/plan/profiles.ts";
import { createToolboxDeclaration } from "../../host/plan/toolbox-declaration.ts";
import { packagedPlugins } from "../../host/workspace/packaged.ts";
import { resolveRepositoryPath } from "../support/pi-versions.ts";

const capabilities = packagedPlugins.flatMap((plugin) => plugin.capabilities);
const filterByKind = (kind: string) => capabilities.filter((each) => each.kind === kind);
const sumChars = (some) => some.reduce((sum, { chars }) => sum + chars, 0);
const catalog = buildCatalog(packagedPlugins);
const skills = filterByKind("skill").filter(({ plugin }) => plugin === "cratis");
const skillNames = filterByKind("skill").map(({ name }) => name);
const piTools = ["read", "grep", "find", "ls", "bash", "edit", "write"];
const toolNames = ["cratis_tools", ...filterByKind("tool").map(({ name }) => name)];
const texts = ["skills", "rules", "agents", "prompts"].flatMap((directory) =>
  listFiles(resolveRepositoryPath(directory), { skip: [], follow: () => false }).map((name) => {
    const file = resolveRepositoryPath(`${directory}/${name}`);
    return { file, text: readFileSync(file, "utf8") };
  }),
);
const resolveSkills = (resolved: string[]) => resolved.flatMap((id) => catalog.get(id).availableTargets ?? []);
const resolveProfile = (id: string) => resolveProfiles(catalog, [id], []);
const stripCodeBlocks = (text: string) => text.replace(/^ *```.*?^ *```/gms, "");

test("every packaged file loads", () => {
  expect(packagedPlugins.flatMap(({ problems }) => problems)).toEqual([]);
  const declared = new Set(capabilities.map(({ file }) => file));
  expect(texts.map(({ file }) => file).filter((file) => !declared.has(file) && !file.includes("references"))).toEqual(
    [],
  );
});

test.each(skills.map((skill) => [skill.name, skill]))(
  "%s follows the Agent Skills format, and names its sources",
  (name, { file, description }) => {
    const { frontMatter } = readMarkdown(file);
    expect(name).toBe(basename(dirname(file)));
    expect(name).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
    expect(name.length).toBeLessThanOrEqual(64);
    expect(description.length).toBeLessThanOrEqual(200);
    expect(Object.keys(frontMatter)).toEqual(["name", "description", "metadata"]);
    expect(frontMatter.metadata).toMatchObject({ sources: expect.any(String), version: expect.any(String) });
  },
);

test("every link leads to a file, and every reference is linked", () => {
  const links = texts.flatMap(({ file, text }) =>
    [
      ...stripCodeBlocks(text)
        .replace(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?!\w+:|#)([^)#]+)/g),
    ].map(([, path]) => join(dirname(file), path)),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
  expect(texts.map(({ file }) => file).filter((file) => file.includes("references") && !links.includes(file))).toEqual(
    [],
  );
});

test("every skill and tool that a text names exists", () => {
  const findMentions = (pattern: RegExp) => [
    ...new Set(texts.flatMap(({ text }) => stripCodeBlocks(text).match(pattern) ?? [])),
  ];
  const others = ["cratis-pi", ...packagedPlugins.map(({ name }) => name)];
  const skillFamilies =
    /(?<=`)cratis-(arc|application|choreography|chronicle|code|commits|components|documentation|engineering|fundamentals|release|screenplay|security|specifications?|stage|studio)-[a-z-]+(?=`)/g;
  expect(findMentions(skillFamilies).length).toBeGreaterThan(20);
  expect(findMentions(skillFamilies).filter((name) => !skillNames.includes(name) && !others.includes(name))).toEqual(
    [],
  );
  expect(
    findMentions(/(?<=`)(cratis_(tools|quality|enable)|clax_)[a-z_]*(?=`)/g).filter(
      (name) => !toolNames.includes(name),
    ),
  ).toEqual([]);
});

test("every skill is reachable from a profile, and no profile is empty", () => {
  expect(catalog.size).toBe(104);
  expect([...catalog.keys()].filter((id) => resolveSkills(resolveProfile(id)).length === 0)).toEqual([]);
  expect(new Set(resolveSkills([...catalog.keys()]))).toEqual(new Set(skills.map(({ name }) => name)));
  const gates = capabilities
    .flatMap(({ when }) => when.flat())
    .flatMap(({ profiles = [], listedProfiles = [] }) => [...profiles, ...listedProfiles]);
  expect(gates.filter((id) => !id.includes("*") && !catalog.has(id))).toEqual([]);
});

test("under every profile, a text that names an inactive skill comes with a way to enable it", () => {
  const isActive = ({ when }, resolved: string[]) =>
    when.every((anyOf) => anyOf.some(({ profiles }) => !profiles || resolved.some(nameMatcher(profiles))));
  const readNames = ({ file }) => readMarkdown(file).body.match(/(?<=`)[a-z][a-z0-9/-]*(?=`)/g) ?? [];
  // Skills and rules refer to other products' skills, so a `cratis_tools` search finds inactive ones, with how to enable them.
  expect(createToolboxDeclaration([]).description).toMatch(/"search".*inactive.*skills/);

  // A prompt requires its skills, and an agent may lack `cratis_tools`: each is gated, or names the skill's profile.
  const mentions = [...filterByKind("agent"), ...filterByKind("prompt")].flatMap((capability) => {
    const names = readNames(capability);
    const explained = resolveSkills(names.filter((name) => catalog.has(name)));
    return names
      .filter((name) => skills.some((skill) => skill.name === name) && !explained.includes(name))
      .map((skill) => ({ capability, skill }));
  });
  expect(mentions.length).toBeGreaterThan(15);
  const unavailable = [...catalog.keys()].flatMap((id) => {
    const resolved = resolveProfile(id);
    return mentions
      .filter(({ capability, skill }) => isActive(capability, resolved) && !resolveSkills(resolved).includes(skill))
      .map(({ capability, skill }) => `${id}: ${capability.id} names ${skill}`);
  });
  expect(unavailable).toEqual([]);
});

test("the rules keep their budgets", () => {
  const guidance = filterByKind("path-guidance");
  expect(sumChars(filterByKind("rule"))).toBeLessThanOrEqual(6000);
  expect(guidance.filter(({ chars }) => chars > 2500).map(({ id }) => id)).toEqual([]);
  const worstCSharpFile = "Source/Deployment/Mcp/Telemetry/for_AuthProxy/when_traced/AuthProxyTraces.cs";
  const delivered = guidance.filter(({ paths }) => pathMatcher(paths)(worstCSharpFile));
  expect(delivered.length).toBeGreaterThan(4);
  expect(sumChars(delivered) + delivered.length * 70).toBeLessThanOrEqual(6000);
});

test("agents have Pi's tool names, reviewers cannot write, and prompts take arguments", () => {
  for (const { name, tools } of filterByKind("agent")) {
    const allowed = name.endsWith("reviewer") ? [...piTools.slice(0, 4), "git_diff"] : [...piTools, ...toolNames];
    expect(tools.filter((tool) => !allowed.includes(tool) && !tool.startsWith("playwright_"))).toEqual([]);
  }
  for (const { file } of filterByKind("prompt")) expect(readMarkdown(file).body).toMatch(/\$(ARGUMENTS|1|@)/);
});
