import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { selectHints } from "../../../../host/kinds/skill/prompt-hints.ts";
import { createSkillSource } from "../../../../host/kinds/skill/search.ts";
import { isIndexedSkill } from "../../../../host/plan/skill-index.ts";
import { readBlocks, writeBlocks } from "../../../../host/runtime/search/block-file.ts";
import { buildIndexBlocks, loadIndexSlice } from "../../../../host/runtime/search/inverted-index.ts";
import { getSearchWeights } from "../../../../host/runtime/search/query-weights.ts";
import { searchCapabilities } from "../../../../host/runtime/search/search.ts";
import { SkillRanker } from "../../../../host/runtime/search/skill-ranker.ts";
import { createTestProject } from "../../../support/project.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";

const getSkillPath = (name: string) => `.cratis/capabilities/team/skills/${name}/SKILL.md`;
const createSkill = (name: string, description: string, body: string) => ({
  [getSkillPath(name)]: `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`,
});

/** Plans a project, and ranks its own skills. */
async function loadSkills(filesOrProject, { includePackaged = false } = {}) {
  const workspace = await loadTestWorkspace(filesOrProject);
  const skills = workspace.plan.capabilities
    .filter(isIndexedSkill)
    .filter(({ capability }) => includePackaged || capability.origin !== "packaged");
  const createRanker = () => new SkillRanker(skills, workspace.config);
  return {
    search: (query: string, tool) => {
      const groups = [{ name: "team", summary: "", listTools: async () => [tool] }];
      const source = createSkillSource(skills, { workspace, reporter: {} });
      return searchCapabilities(query, { groups, skills: source, plan: { capabilities: [] } }, {});
    },
    createRanker,
    project: workspace.project,
    cacheDirectory: join(workspace.project.agentDir, "cratis", "cache", "skill-search"),
    /** Searches as a new session does. */
    findNames: (term: string, ranker = createRanker()) =>
      ranker.rank(new Map([[term, 1]])).matches.map(({ document }) => document.capability.name),
  };
}

test("a prompt selects skills by name, description and body, and a prompt about nothing selects none", async () => {
  const { createRanker } = await loadSkills(
    {
      ...createSkill("tracing", "Traces requests with Jaeger. Say hello first.", "Jaeger stores spans. Fix a typo."),
      ...createSkill("packets", "Analyzes protocols.", "Write a Wireshark dissector. ".repeat(5)),
    },
    { includePackaged: true },
  );
  const ranker = createRanker();
  const selectNames = (prompt: string) => selectHints(ranker, prompt).map(({ capability }) => capability.name);
  for (const prompt of ["hello", "oh, Hello", "fix the typo", "list the files in src", "read it again", ""])
    expect(selectNames(prompt), prompt).toEqual([]);
  expect(selectNames("our reactors run twice on a replay")[0]).toBe("cratis-chronicle-reactor");
  expect(selectNames("wire up Jaeger")[0]).toBe("tracing");
  expect(selectNames("I need a dissector for Wireshark")).toEqual(["packets"]);
  expect(selectNames("open wireshark/dissector.c")).toEqual([]);
  expect(selectNames("[tracing] our reactors run twice")).toEqual(["tracing"]);
});

test("a file name and an identifier's parts select among the skills, but do not cause a hint", async () => {
  const { createRanker } = await loadSkills(
    {
      ...createSkill("gems", "Profiles slow Ruby programs.", "Measure."),
      ...createSkill("crates", "Profiles slow Rust programs.", "Measure."),
    },
    { includePackaged: true },
  );
  const ranker = createRanker();
  const selectFirstName = (prompt: string) => selectHints(ranker, prompt)[0]?.capability.name;
  for (const [subject, expected] of [
    ["main.rb", "gems"],
    ["main.rs", "crates"],
    ["ruby/main.c", "gems"],
    ["rust/main.c", "crates"],
    ["startRuby", "gems"],
    ["startRust", "crates"],
  ]) {
    expect(selectFirstName(`profile ${subject}, the program is slow`), subject).toBe(expected);
    expect(selectFirstName(`open ${subject}`), subject).toBeUndefined();
  }
});

test("a term counts more at the start of a body, and distinct terms more than a repeated one", async () => {
  const filler = "filler ".repeat(180);
  const { findNames, createRanker } = await loadSkills({
    ...createSkill("first", "All.", `${filler}zebra okapi okapi okapi gecko`),
    ...createSkill("second", "All.", `zebra ${filler}okapi tapir gecko gecko`),
    ...createSkill("third", "All.", `${filler}tapir gecko gecko gecko gecko`),
  });
  expect(findNames("zebra")).toEqual(["second", "first"]);
  const { matches } = createRanker().rank(getSearchWeights("okapi tapir"));
  expect(matches.map(({ document }) => document.capability.name)).toEqual(["second", "first", "third"]);
});

test("a search ranks a tool above a skill that only mentions the term", async () => {
  const { search } = await loadSkills({
    ...createSkill("sailing", "Plans a trip.", "Check the weather and the tideTable."),
    ...createSkill("cooking", "Plans a meal.", "Boil the water."),
  });
  const tool = { name: "get_weather", description: "Forecasts the weather.", parameters: {} };
  expect(await search("weather", tool)).toMatch(/^get_weather: /);
  expect(await search("tides", tool)).toMatch(/^Skill sailing: [^\n]*\nRead [^\n]*$/);
});

test("a search finds the skill that a term names, although every body has that term", async () => {
  const files = Array.from({ length: 20 }, (_, index) => createSkill(`other${index}`, "Other.", "Review it."));
  const { search } = await loadSkills(Object.assign(createSkill("review", "Reviews.", ""), ...files));
  const tool = { name: "review_page", description: "Reviews a page.", parameters: {} };
  expect(await search("reviewing", tool)).toContain("Skill review: ");
});

test("the cached index replaces reading the skills until one changes", async () => {
  const { project, findNames } = await loadSkills(createSkill("animals", "Counts animals.", "zebra"));
  expect(findNames("zebra")).toEqual(["animals"]);
  rmSync(project.path(getSkillPath("animals")));
  expect(findNames("zebra")).toEqual(["animals"]);

  project.write(createSkill("animals", "Counts animals.", "okapi"));
  const edited = await loadSkills(project);
  // An edit between planning and indexing must not be stored under the planned content's key.
  project.write(createSkill("animals", "Counts animals.", "tapir"));
  expect(edited.findNames("zebra")).toEqual([]);
  project.write(createSkill("animals", "Counts animals.", "okapi"));
  expect([edited.findNames("okapi"), edited.findNames("tapir")]).toEqual([["animals"], []]);
});

test("a skill with a BOM, CRLF or UTF-16 is indexed and cached", async () => {
  const project = createTestProject({ [getSkillPath("utf16")]: "", [getSkillPath("crlf")]: "" });
  const text = "\uFEFF\r\n---\r\ndescription: Use when: counting\r\n---  \r\n\r\nzebra\r\n";
  writeFileSync(project.path(getSkillPath("crlf")), text);
  writeFileSync(project.path(getSkillPath("utf16")), text, "utf16le");
  const { findNames, cacheDirectory } = await loadSkills(project);
  expect(findNames("zebra").sort()).toEqual(["crlf", "utf16"]);
  expect(readdirSync(cacheDirectory)).toHaveLength(1);
});

test("a corrupt cache is rebuilt, and an unwritable one is built once in a session", async () => {
  const { project, findNames, createRanker, cacheDirectory } = await loadSkills(
    createSkill("animals", "All.", "zebra"),
  );
  findNames("zebra");
  const file = join(cacheDirectory, readdirSync(cacheDirectory)[0]);
  const bytes = readFileSync(file);
  const renamedTerm = Buffer.from(bytes.toString("latin1").replace("zebra", "cobra"), "latin1");
  for (const content of ["", bytes.subarray(0, 5_000), Buffer.alloc(bytes.length, 255), renamedTerm]) {
    writeFileSync(file, content);
    expect(findNames("zebra")).toEqual(["animals"]);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  }
  rmSync(file);
  mkdirSync(file);
  const ranker = createRanker();
  expect(findNames("zebra", ranker)).toEqual(["animals"]);
  rmSync(project.path(getSkillPath("animals")));
  expect(findNames("zebra", ranker)).toEqual(["animals"]);
});

test("a block file returns the texts that were written, or nothing after any byte changes", async () => {
  const file = createTestProject({}).path("blocks");
  const texts = fc.array(fc.string({ unit: "grapheme" }), { minLength: 1 });
  const property = fc.property(texts, fc.nat(), fc.integer({ min: 1, max: 255 }), (blocks, offset, mask) => {
    const indexes = [...blocks.keys()];
    writeBlocks(file, "key", blocks);
    expect(readBlocks(file, "key", indexes.toReversed())).toEqual(blocks.toReversed());
    expect(readBlocks(file, "other", indexes)).toBeUndefined();
    const bytes = readFileSync(file);
    bytes[offset % bytes.length] ^= mask;
    writeFileSync(file, bytes);
    // A larger end offset of the last block is harmless.
    expect([undefined, blocks]).toContainEqual(readBlocks(file, "key", indexes));
  });
  await fc.assert(property, { seed: 1 });
});

test("the index counts each document that has a term, and keeps the 64 in which it is densest", async () => {
  const property = fc.property(fc.array(fc.nat(9), { maxLength: 120, size: "max" }), (counts) => {
    const blocks = buildIndexBlocks(
      counts.map((count) => ({
        name: "",
        description: "",
        group: "",
        body: `${"the ".repeat(180)}${"zebra ".repeat(count)}${"constructor ".repeat(9 - count)}${" ".repeat(12_000)}zebra`,
      })),
    );
    const { entries } = loadIndexSlice(["zebra", "zebr"], (indexes) => indexes.map((index) => blocks[index]));
    const { documentCount = 0, frequencies = {} } = entries.get("zebra") ?? {};
    const expected = counts.filter(Boolean).sort((a, b) => b - a);
    expect(documentCount).toBe(expected.length);
    expect(Object.values(frequencies).sort((a, b) => b - a)).toEqual(expected.slice(0, 64));
    for (const [index, frequency] of Object.entries(frequencies)) expect(frequency).toBe(counts[index]);
    expect(entries.has("zebr")).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
