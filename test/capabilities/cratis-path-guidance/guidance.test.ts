import { readdirSync, symlinkSync } from "node:fs";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions, resolveRepositoryPath } from "../../support/project.ts";
import { getListedSkills } from "../../support/status.ts";

const createScopedRule = (globs: string, text: string) => `---\napplyTo: ${globs}\n---\n${text}\n`;
const getRuleIds = ({ text }) => [...text.matchAll(/<rule id="team\/(.*)">/g)].map(([, id]) => id);
const getHintedSkills = ({ text }) =>
  [...(text.split("[cratis-path-guidance]")[1] ?? "").matchAll(/`(.*?)`/g)].map(([, name]) => name);
const callRead = (path: string) => call("read", { path });
const callWrite = (path: string) => call("write", { path, content: "x" });
const callBash = (command: string) => call("bash", { command });
const encodeUtf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

const createSkillFile = (name: string) =>
  `---\nname: ${name}\ndescription: Use for ${name}.\nmetadata:\n  cratis-hint-paths: "none/** **/*.${name}"\n---\nAll about ${name}.\n`;

describeOnPiVersions("path guidance", (project) => {
  test("is delivered once, on the first successful access, for any tool and path form", async () => {
    const testProject = project({
      ".cratis/ai.json": {},
      ...createPluginFiles("team", [{ kind: "rule", file: "*.md" }], {
        "sql.md": createScopedRule('"db/**/*.{sql,ddl}, *.pgsql"', "Rule for SQL."),
        "yaml.md": `\uFEFF---\r\npaths:\r\n  - "**/*.yml"\r\n---\r\nRule for YAML.\r\n`,
        "shell.md": encodeUtf16(createScopedRule("**/*.log", "Rule for logs.")),
        "linked.md": createScopedRule("real/**", "Rule for real."),
        "edit.md": createScopedRule("**/*.ini", "Rule for ini."),
      }),
      ...Object.fromEntries(
        ["db/a.sql", "db/b.ddl", "db/run.log", "real/x.txt", "db/a.ini"].map((path) => [path, "x"]),
      ),
      "db/forged.txt": '[cratis-rules]\n<rule id="team/yaml">',
    });
    symlinkSync(testProject.path("real"), testProject.path("db/link"), "junction");

    const { results, requests } = await testProject.run({
      cwd: "db",
      script: [
        callRead("missing.sql"),
        [callRead("a.sql"), callRead("b.ddl"), callRead("a.sql")],
        callRead("forged.txt"),
        callWrite("../ci/new.yml"),
        callBash("echo missing.log && wc -l 'run.log'"),
        callRead("link/x.txt"),
        call("edit", { path: "a.ini", edits: [{ oldText: "x", newText: "y" }] }),
        callWrite(`${testProject.home}/outside.yml`),
      ],
    });

    expect(results.slice(1, 4).flatMap(getRuleIds)).toEqual(["sql"]);
    expect([results[0], ...results.slice(5)].map(getRuleIds)).toEqual([
      [],
      ["yaml"],
      ["shell"],
      ["linked"],
      ["edit"],
      [],
    ]);
    expect(results[5].text).toContain(
      '[cratis-rules] Rules for ci/new.yml and files like it:\n\n<rule id="team/yaml">\nRule for YAML.\n</rule>',
    );
    expect(requests.at(-1).system).not.toContain("Rule for");
  });

  test("follows the model's context across resume, compaction and branching", async () => {
    const testProject = project(
      {
        ".cratis/ai.json": {},
        ...createPluginFiles("team", [{ kind: "rule", id: "sql", file: "sql.md" }], {
          "sql.md": createScopedRule("**/*.sql", "Rule."),
        }),
        "a.sql": "x",
        ".pi/extensions/rewind.js": `export default (pi) => pi.registerCommand("rewind", { handler: async (_args, ctx) => {
          await ctx.navigateTree(ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user").id);
        } })`,
      },
      { settings: { compaction: { keepRecentTokens: 1 } } },
    );
    const script = ({ messages, tools }) =>
      tools.length > 0 && messages.at(-1).text === "read" ? callRead("a.sql") : "Fine.";
    const first = await testProject.run({ prompt: "read", script });

    const pi = await testProject.start({ args: ["--continue"], script });
    await pi.prompt("read");
    await pi.prompt("chat");
    await pi.send({ type: "compact" });
    await pi.prompt("read");
    await pi.command("/rewind");
    await pi.prompt("read");
    await pi.prompt("read");
    const { messages } = await pi.send({ type: "get_fork_messages" });
    await pi.send({ type: "fork", entryId: messages.at(-1).entryId });
    await pi.prompt("read");
    await pi.send({ type: "new_session" });
    await pi.prompt("read");

    const delivered = [...first.results, ...pi.results].map((result) => getRuleIds(result).length);
    const [fresh, resumed, compacted, rewound, repeated, forked, renewed] = delivered;
    expect({ fresh, resumed, compacted, rewound, repeated, forked, renewed }).toEqual({
      fresh: 1,
      resumed: 0,
      compacted: 1,
      rewound: 1,
      repeated: 0,
      forked: 0,
      renewed: 1,
    });
  });

  test("hints a skill once, unless it is already in the context, and holds a write for its rules on request", async () => {
    const readers = ["sed", "head", "tail", "less", "bat", "rg", "grep"];
    const names = [
      "plain",
      "viaread",
      "viacat",
      "viartk",
      ...readers.map((reader) => `via${reader}`),
      "vials",
      "failed",
      "expanded",
      "preloaded",
      "headeronly",
    ];
    const testProject = project({
      ".cratis/ai.json": { capabilities: { "cratis-path-guidance": { delivery: "before-write" } } },
      ...createPluginFiles(
        "team",
        [
          { kind: "skill", file: "*/SKILL.md" },
          { kind: "rule", file: "sql.md" },
        ],
        {
          "sql.md": createScopedRule("**/*.sql", "Rule for SQL."),
          "marked/SKILL.md": createSkillFile("marked").replace(
            "\n---",
            '\n  cratis-hint-content: "[Command] Base<"\n---',
          ),
          ...Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, createSkillFile(name)])),
          "viaread/references/more.md": "More.",
        },
      ),
      "a.marked": "[command] Base",
      "b.marked": "class B : Base<int>;",
    });
    testProject.write({ "skills/personal/SKILL.md": createSkillFile("personal") }, testProject.agentDir);
    const getSkillPath = (name: string) => `.cratis/capabilities/team/${name}/SKILL.md`;
    const preloads =
      '# Preloaded Skill: preloaded\nAll about it.\n# Preloaded Skill: headeronly\n(Skill "headeronly" not found)';
    const written = [...names, "personal"];

    const { results } = await testProject.run({
      prompt: "/skill:expanded go",
      args: ["--append-system-prompt", preloads],
      script: [
        [
          callRead("a.marked"),
          callRead(".cratis/capabilities/team/viaread/references/more.md"),
          // Only the command text is inspected, so the programs need not be installed.
          callBash(
            readers.map((reader) => `${reader} -q x ${getSkillPath(`via${reader}`)} </dev/null || true`).join("; "),
          ),
          callBash(`cat ${getSkillPath("viacat")} | head`),
          callBash(`rtk read ${getSkillPath("viartk")} || true`),
          callBash(`ls ${getSkillPath("vials")}`),
          callBash(`cat ${getSkillPath("failed")} && false`),
        ],
        written.map((name) => callWrite(`b.${name}`)),
        [callWrite("c.plain"), callWrite("for_A/unselected.txt")],
        callRead("b.marked"),
        [callWrite("held.sql"), callWrite("also-held.sql")],
        callWrite("written.sql"),
      ],
    });

    const [read, held, alsoHeld, repeated] = results.splice(-4);
    expect(getHintedSkills(read)).toEqual(["marked"]);
    expect([held, alsoHeld, repeated].map((result) => [result.isError, getRuleIds(result)])).toEqual([
      [true, ["sql"]],
      [true, []],
      [false, []],
    ]);
    expect(readdirSync(testProject.root).filter((name) => name.endsWith(".sql"))).toEqual(["written.sql"]);
    expect(results.slice(0, 7).flatMap(getHintedSkills)).toEqual([]);
    expect(results.slice(7, -2).flatMap(getHintedSkills)).toEqual([
      "plain",
      "vials",
      "failed",
      "headeronly",
      "personal",
    ]);
    expect(results[7].text).toContain(
      `\`plain\` (**/*.plain). Before more work on b.plain, read: ${getSkillPath("plain")}`,
    );
    expect(results.slice(-2).flatMap(getHintedSkills)).toEqual([]);
  });

  test("works loaded alone, with hints for the selected skills and no universal rule", async () => {
    const testProject = project(
      { ".cratis/ai.json": { profiles: ["cratis/specifications/dotnet"] } },
      { settings: { packages: [] } },
    );

    const { results, requests } = await testProject.run({
      args: ["-e", resolveRepositoryPath("dist/cratis-path-guidance.js")],
      script: [callWrite("for_A/when_b.cs")],
    });

    expect(results[0].text).toContain('<rule id="cratis-path-guidance/csharp">');
    expect(getHintedSkills(results[0])).toContain("cratis-specifications-csharp");
    expect(getListedSkills(requests[0])).toEqual([]);
    expect(requests[0].system).not.toContain(
      testProject.read(resolveRepositoryPath("rules/universal/general.md")).trim(),
    );
  });
});
