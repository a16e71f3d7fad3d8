import { call } from "@cratis/pi/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addCommandSuggestions } from "../../../../host/kinds/shared/completion.ts";
import { createSkillIndex, isIndexedSkill } from "../../../../host/plan/skill-index.ts";
import { searchCapabilities } from "../../../../host/runtime/search/search.ts";
import { createPluginFiles, describeOnPiVersions, pi1 } from "../../../support/project.ts";
import { getListedSkills, getSkillIndex } from "../../../support/status.ts";
import { loadTestWorkspace } from "../../../support/workspace.ts";

const createSkill = (name: string, description: string, extra = "", body = `All about ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n${extra}---\n${body}\n`;
const createFillerSkills = (directory: string, count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `${directory}/skills/filler${index}/SKILL.md`,
      createSkill(`filler${index}`, `Use for topic${index}. ${"More detail. ".repeat(20)}`),
    ]),
  );
const callSearch = (search: string) => call("cratis_tools", { search });

describeOnPiVersions("the skill index", (createProject, piVersion) => {
  test("stays in its budget, and every skill remains reachable", async () => {
    const project = createProject({
      ".cratis/ai.json": {
        profiles: [],
        plugins: ["./market", ".cursor"],
        capabilities: { cratis: { skillIndexChars: 1500 }, "team/handed": { exposure: "direct" } },
      },
      ".pi/settings.json": { defaultTools: ["read", "bash", "tool_search", "codemode"] },
      "a.herd": "Zebras.",
      ".cursor/rules/releases.mdc": "---\ndescription: How we sign releases\n---\nSign them.",
      "market/.claude-plugin/marketplace.json": { name: "market", plugins: [{ name: "big", source: "./big" }] },
      ...createFillerSkills("market/big", 150),
      "market/big/commands/deploy.md": "Deploy it.",
      "market/big/skills/zebra/SKILL.md": createSkill(
        "zebra",
        "Migrating zebra herds",
        'metadata:\n  cratis-hint-paths: "*.herd"\n',
        "Run ${CLAUDE_PLUGIN_ROOT}/x. Cross the Serengeti.",
      ),
      ...createPluginFiles(
        "team",
        [
          { kind: "skill", file: "*/SKILL.md" },
          ...["weather", "tides"].map((id) => ({
            kind: "tool",
            id,
            name: `team_${id}`,
            description: `Forecasts ${id}.`,
            exposure: "on-demand",
            module: "./tool.ts",
          })),
        ],
        {
          "tool.ts": "export default (_args, { call }) => `Ran ${call.name}`",
          "own/SKILL.md": createSkill("own", "The team's own."),
          "handed/SKILL.md": createSkill("handed", "Listed by Pi."),
          "manual/SKILL.md": createSkill("manual", "Zebra herds by hand.", "disable-model-invocation: true\n"),
          "shared/SKILL.md": createSkill("shared", "Replaced."),
        },
      ),
    });
    project.write(
      { "skills/shared/SKILL.md": createSkill("shared", "Personal.", "", "The user's text.") },
      project.agentDir,
    );
    await project.cli("trust");
    const discovery = [
      call("tool_search", { query: "weather" }),
      call("codemode", { code: "return await tools.team_tides({})" }),
    ];
    const pi = await project.start({
      script: [
        [callSearch("serengeti"), callSearch("signing a release"), callSearch("playwright"), callSearch("xylophone")],
        call("cratis_tools", { arguments: { call: "team_weather" } }),
        call("read", { path: "a.herd" }),
        ({ messages }) => call("read", { path: /read: (.*)/.exec(messages.at(-1).text)[1] }),
        "Done.",
        ...["Done.", "Done.", "Done.", "Done.", "Done.", "Done."],
        ...(piVersion === pi1 ? discovery : []),
      ],
    });
    for (const prompt of [
      "fix the typo",
      "migrate the zebra herd",
      "zebra herds again",
      "/skill:manual now",
      "/skill:shared",
    ])
      await pi.prompt(prompt);

    const [first] = pi.requests;
    const index = getSkillIndex(first.system);
    expect(index.length).toBeLessThanOrEqual(1500);
    expect(index).toContain("/team/<name>/SKILL.md:\n- own: The team's own.");
    expect(index).toMatch(/ big \(\d+\)$/);
    expect(first.system.match(/(?<=<name>)\w+(?=<\/name>)/g).sort()).toEqual(["handed", "shared"]);
    expect(getListedSkills(first).filter((name) => /manual|shared|handed/.test(name))).toEqual(["handed", "shared"]);
    for (const { system, tools } of pi.requests)
      expect({ system, tools }).toEqual({ system: first.system, tools: first.tools });

    const [skill, rule, inactive, nothing, misplaced, hinted, read] = pi.results;
    expect(skill.text).toMatch(/^Skill zebra: Migrating zebra herds\nRead /);
    expect(skill.text).not.toContain("manual");
    expect(rule.text).toContain(
      `Rule releases: How we sign releases\nRead ${project.path(".cursor/rules/releases.mdc")}`,
    );
    expect(inactive.text).toContain("/cratis enable cratis-mcp/playwright");
    expect(nothing.text).toBe("Nothing active matches.");
    expect(misplaced).toMatchObject({ isError: true, text: expect.stringContaining("at the top level") });
    expect(hinted.text).toContain(`read: ${/Read (.*)/.exec(skill.text)[1]}`);
    expect(read.text).toContain("market/big/x.");

    const userTexts = pi.requests.at(-1).messages.flatMap(({ role, text }) => (role === "user" ? text : []));
    expect(userTexts).toEqual([
      "fix the typo",
      "migrate the zebra herd",
      expect.stringMatching(/^\[cratis-skills\].*\nSkill zebra: .*\nRead .*SKILL\.md$/),
      "zebra herds again",
      expect.stringMatching(/^<skill name="manual" .*All about manual\.\n<\/skill>\n\nnow$/s),
      expect.stringContaining("The user's text."),
    ]);
    const { commands } = await pi.send({ type: "get_commands" });
    expect(commands.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["skill:filler149", "skill:manual", "deploy"]),
    );

    const data = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    await pi.send({ type: "follow_up", message: "/skill:zebra later" });
    const eventCount = pi.events.length;
    await pi.send({
      type: "prompt",
      message: "/skill:own look",
      images: [{ type: "image", mimeType: "image/png", data }],
    });
    await pi.waitFor(({ type }) => type === "agent_end", eventCount);
    expect(
      pi.requests
        .at(-1)
        .messages.filter(({ role }) => role === "user")
        .slice(-2),
    ).toMatchObject([
      { text: expect.stringContaining("All about own."), images: 1 },
      { text: expect.stringMatching(/^<skill name="zebra" .*market\/big\/x\..*later$/s) },
    ]);

    if (piVersion !== pi1) return;
    while ((await pi.send({ type: "get_state" })).isStreaming);
    await pi.prompt();
    expect(pi.results.slice(-2).map(({ text }) => text)).toEqual([
      expect.stringContaining("- team_weather: Forecasts weather."),
      expect.stringContaining("Ran team_tides"),
    ]);
    const disabled = await project.start({ args: ["--no-skills", "-np"] });
    for (const command of ["/skill:own", "/deploy"]) await disabled.prompt(command);
    const request = disabled.requests.at(-1);
    expect(getListedSkills(request)).toEqual([]);
    expect(request.messages.map(({ text }) => text)).toEqual(["/skill:own", "Done.", "/deploy"]);
  });
});

test("completion puts close matches first, and leaves other input to Pi", async () => {
  const base = { getSuggestions: async () => ({ prefix: "", items: [{ value: "skill:shell-map" }] }) };
  const commands = ["skill:the-lamp", "skill:use-helm", "skill:helm", "skill:other"].map((value) => ({ value }));
  const provider = addCommandSuggestions(base, () => commands);
  const suggest = async (line: string) =>
    (await provider.getSuggestions([line], 0, line.length, {})).items.map(({ value }) => value.slice(6));
  for (const line of ["/skill:helm", "/HELM"])
    expect(await suggest(line)).toEqual(["helm", "use-helm", "shell-map", "the-lamp"]);
  for (const line of ["helm", "/skill:helm x"]) expect(await suggest(line)).toEqual(["shell-map"]);
});

test("the index never exceeds maxChars, and counts each skill that it omits", async () => {
  const { plan, config } = await loadTestWorkspace(createFillerSkills(".cratis/capabilities/team", 40));
  const skills = plan.capabilities.filter(isIndexedSkill);
  const property = fc.property(
    fc.integer({ min: 400, max: 30_000 }),
    fc.shuffledSubarray(skills),
    (maxChars, subset) => {
      const { text, lines } = createSkillIndex(subset, plan.skillProfiles, {
        maxChars,
        locations: config,
        canSearch: true,
      });
      const counts = text.match(/^To get.*/m)?.[0].match(/\d+/g) ?? [];
      expect(text.length).toBeLessThanOrEqual(maxChars);
      expect(counts.reduce((sum, count) => sum + Number(count), lines.size)).toBe(subset.length);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("a search result has at most 5,000 characters, and only the errors of groups that match", async () => {
  const { plan } = await loadTestWorkspace({});
  const tools = Array.from({ length: 500 }, (_, index) => ({
    name: `shop_order${index}`,
    description: "Orders goods. ".repeat(index % 300),
    parameters: { type: "object" },
  }));
  const groups = [
    { name: "shop", summary: "A shop", listTools: async () => tools },
    { name: "bank", summary: "Loans", listTools: () => Promise.reject(new Error("no program")) },
  ];
  const search = (query: string) => searchCapabilities(query, { groups, plan, canDelegate: true }, {});
  for (const query of ["", "shop", "ordering goods", "shop_order299"]) {
    const result = await search(query);
    expect(result).toContain("shop_order");
    expect(result).not.toContain("bank");
    expect(result.length).toBeLessThanOrEqual(5000);
  }
  expect(await search("loan")).toContain("bank is unavailable: no program");
  expect(await search("security reviewer")).toMatch(/^Agent /m);
});
