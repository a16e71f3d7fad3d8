import { cpSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { describeOnPiVersions, getToolNames, pi1, resolveRepositoryPath } from "../../support/project.ts";
import { getActiveIds, getListedSkills, getStatus } from "../../support/status.ts";

const application = {
  profiles: ["cratis/application/csharp"],
  languages: ["csharp", "typescript"],
  capabilities: { clax: true },
};

/** Returns how many characters of a request's system prompt are the checkout's path, with either separator. */
function countCheckoutPathChars({ system }): number {
  const root = resolveRepositoryPath("").replaceAll("\\", "/");
  return (system.replaceAll("\\", "/").split(root).length - 1) * root.length;
}

describeOnPiVersions("selection", (createProject, piVersion) => {
  test("sends the planned capabilities, within the budget, and the same bytes in every request", async () => {
    const project = createProject({ ".cratis/ai.json": application, "Source/A.cs": "class A;" });
    const [pi, bare] = [
      await project.start({ script: [call("read", { path: "Source/A.cs" })] }),
      await createProject({}, { settings: { packages: [] } }).run(),
    ];
    const plan = JSON.parse(await pi.command("/cratis status --json"));
    await pi.prompt();
    await pi.prompt();
    const [first] = pi.requests;

    expect(getListedSkills(first)).toEqual(
      getActiveIds(plan, "skill")
        .map((id) => id.split("/")[1])
        .sort(),
    );
    expect(getListedSkills(first)).toEqual(
      expect.arrayContaining(["cratis-arc-command", "cratis-screenplay-toolchain"]),
    );
    expect(getListedSkills(first)).not.toContain("cratis-chronicle-client-kotlin");
    expect(first.system).toContain(project.read(resolveRepositoryPath("rules/universal/general.md")).trim());
    expect(first.system).not.toContain("# C#\n");
    expect(first.system).not.toContain("profile: application");
    expect(pi.requests).toHaveLength(3);
    for (const { system, tools } of pi.requests)
      expect({ system, tools }).toEqual({ system: first.system, tools: first.tools });

    const added = first.chars - bare.requests[0].chars;
    const addedPathChars = countCheckoutPathChars(first) - countCheckoutPathChars(bare.requests[0]);
    // Pi 0.73 gets the destructive on-demand tools declared too.
    expect(added - addedPathChars).toBeLessThan(piVersion === pi1 ? 15_000 : 17_000);
    expect(Math.abs(plan.contextChars / added - 1)).toBeLessThan(0.04);

    const commands = (await pi.send({ type: "get_commands" })).commands.map(({ name }) => name);
    expect(commands).toEqual(expect.arrayContaining(["cratis", "add-projection", "skill:cratis-arc-command"]));
    expect(commands).not.toContain("write-documentation");
  });

  test("exposes every skill without an ai.json, once, though the package is loaded twice", async () => {
    const project = createProject();
    const copy = join(project.home, "copy");
    for (const part of ["package.json", "dist", "skills", "rules", "prompts", "agents"])
      cpSync(resolveRepositoryPath(part), join(copy, part), { recursive: true });
    project.write({ ".pi/settings.json": { packages: [copy] } });

    const { requests, results, stderr } = await project.run({ script: [call("write", { path: "A.cs", content: "" })] });

    expect(getListedSkills(requests[0])).toEqual(
      (await getStatus(project)).capabilities
        .filter(({ kind }) => kind === "skill")
        .map(({ id }) => id.split("/")[1])
        .sort(),
    );
    expect(
      requests[0].system.split(project.read(resolveRepositoryPath("rules/universal/general.md")).trim()),
    ).toHaveLength(2);
    expect(new Set(getToolNames(requests[0])).size).toBe(requests[0].tools.length);
    expect(results[0].text.match(/<rule id="cratis-path-guidance\/csharp">/g)).toHaveLength(1);
    expect(stderr).toBe("");
  });

  test("loads skills and prompts regardless of encoding and file name", async () => {
    const text = "---\nname: ours\ndescription: Use for café.\n---\nDo $ARGUMENTS.\n";
    const project = createProject({
      ".cratis/ai.json": { plugins: ["./team"] },
      "team/skills/ours/SKILL.md": Buffer.from(`\uFEFF${text}`, "utf16le"),
      "team/skills/loose/SKILL.md": "\n---\nDescription: Use when: ever\npaths: **/*.ts\n---\nText.",
      "team/skills/upper/SKILL.MD": "---\ndescription: Use loudly.\n---\nText.",
      "team/prompts/ship.prompt.md": `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    });

    const [{ system, messages }] = (await project.run({ prompt: "/ship it" })).requests;

    for (const description of ["Use for café.", "Use when: ever", "Use loudly."]) {
      expect(system).toContain(`SKILL.md): ${description}`);
    }
    expect(project.read(/^- ours \((.*SKILL.md)/m.exec(system)[1])).toContain(
      `start from ${project.path("team/skills/ours")}.`,
    );
    expect(messages[0].text).toBe("Do it.");
  });

  test("reports a broken ai.json once, on standard error, and the rest works", async () => {
    const project = createProject({ ".cratis/ai.json": '{\n  "profiles": ["cratis"\n  "languages": []\n}' });

    const { requests, results, stderr } = await project.run({ script: [call("write", { path: "A.cs", content: "" })] });

    expect(stderr).toBe(
      `cratis: ${project.path(".cratis/ai.json")}:3: The file is not valid JSON: comma expected. Correct the JSON there. [invalid-json]\n`,
    );
    expect(getListedSkills(requests[0])).toEqual([]);
    expect(results[0].text).toContain("cratis-path-guidance/csharp");
  });

  test("disables only the parts that a managed installation provides", async () => {
    const managed = {
      ".cratis/ai.manifest.json": {},
      ".cratis/ai/rules/own.md": "---\napplyTo: '**/*.cs'\n---\nOwn rule.",
    };
    const script = [call("write", { path: "A.cs", content: "" })];
    const forPi = createProject({
      ...managed,
      ".cratis/ai.json": { ...application, harnesses: ["pi"] },
      ".pi/extensions/cratis-path-guidance/index.ts": "export default () => {}",
    });
    const forOthers = createProject({ ...managed, ".cratis/ai.json": { ...application, harnesses: ["claude"] } });

    const [yielded, kept] = await Promise.all([forPi.run({ script }), forOthers.run({ script })]);

    expect(getListedSkills(yielded.requests[0]).filter((name) => name.startsWith("cratis"))).toEqual([]);
    expect(yielded.requests[0].system).not.toContain(
      forPi.read(resolveRepositoryPath("rules/universal/general.md")).trim(),
    );
    expect(yielded.results[0].text).not.toContain("[cratis-rules]");
    expect(getListedSkills(kept.requests[0])).toContain("cratis-arc-command");
    expect(kept.results[0].text.match(/<rule id=.*/g)).toEqual(['<rule id="cratis-path-guidance/project/own">']);
  });

  test("/cratis reports, toggles and reloads, and opens the picker without arguments", async () => {
    const project = createProject({ ".cratis/ai.json": { profiles: ["cratis/fundamentals"] } });
    const pi = await project.start();

    const listing = await pi.command("/cratis status --all");
    expect(listing.match(/^ +\S.{76,}/gm)).toBeNull();
    expect(listing).toMatch(
      /On: profile cratis\/fundamentals\n( .*\n)* +\d+ +skill +● cratis\/cratis-fundamentals-concept\n/,
    );
    expect(await pi.command('/cratis explain "My Source/A.cs"')).toMatch(/● cratis-path-guidance\/csharp/);
    expect(await pi.command("/cratis disable cratis/cratis-fundamentals-concept")).toContain(
      "Set cratis/cratis-fundamentals-concept to false.",
    );
    const pendingChoices = ["cratis: skill", "cratis/analyzing-dotnet-performance", "Enable"];
    pi.onDialog = ({ options }) =>
      options.find((option) => option.includes(pendingChoices[0])) &&
      options.find((option) => option.includes(pendingChoices[0]) && pendingChoices.shift());
    await pi.command("/cratis");
    await pi.prompt();

    expect(getListedSkills(pi.requests[0])).toEqual([
      "analyzing-dotnet-performance",
      "cratis-commits-and-pull-requests",
      "cratis-observability",
    ]);
    expect(pi.events.findLast(({ method }) => method === "setStatus").statusText).toContain("cratis: 3 skills");
  });
});
