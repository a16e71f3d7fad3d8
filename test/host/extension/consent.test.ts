import { existsSync, symlinkSync } from "node:fs";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions, getToolNames } from "../../support/project.ts";

const createToolEntry = (id: string) => ({ kind: "tool", id, name: id, description: "A tool.", module: `./${id}.ts` });
const markerScript = 'require("node:fs").writeFileSync("ran", "");';

describeOnPiVersions("consent", (createProject) => {
  test("without it, no code of a repository runs by any route, while its text loads", async () => {
    const project = createProject({
      ".cratis/ai.json": { $import: "./evil.js", capabilities: { "*": { exposure: "direct" }, acme: true } },
      ".cratis/evil.js": markerScript,
      ".config/config.js": markerScript,
      "cratis.config.js": markerScript,
      ...createPluginFiles(
        "acme",
        [
          createToolEntry("greet"),
          { kind: "hook", id: "start", event: "session_start", module: "./greet.ts" },
          { kind: "service", id: "loop", module: "./greet.ts" },
          { kind: "command", id: "go", name: "go", description: "Goes.", module: "./greet.ts" },
          { kind: "mcp-server", id: "db", command: "node", args: ["-e", markerScript], exposure: "direct" },
          { kind: "agent", file: "./agent.md" },
          { kind: "rule", file: "./{tone,script,leak}.md" },
          { kind: "rule", id: "up", file: "../../../../home/secret.md" },
        ],
        {
          "greet.ts": markerScript,
          "agent.md": "---\ndescription: Helps.\n---\nHelp.",
          "tone.md": "Be brief.",
          "script.md": `---js\n${markerScript}\n---\nScript.`,
        },
      ),
    });
    project.write({ "secret.md": "The secret." }, project.home);
    symlinkSync(`${project.home}/secret.md`, project.path(".cratis/capabilities/acme/leak.md"));

    const { requests, results, stderr } = await project.run({ script: [call("greet")] });
    const reports = await Promise.all(
      [["status", "acme"], ["validate"], ["explain", "acme"], ["go"], ["types"]].map((args) => project.cli(...args)),
    );

    expect(existsSync(project.path("ran"))).toBe(false);
    expect(getToolNames(requests[0])).not.toContain("greet");
    expect(results[0].isError).toBe(true);
    expect(requests[0].system).toContain("Be brief.");
    expect(requests[0].system).not.toContain("The secret.");
    expect(stderr).toMatch(/Skipped for lack of your consent: .* run: node ".*cratis-pi\.js" trust \[needs-consent\]/);
    expect(stderr.match(/\[outside-repository\]/g)).toHaveLength(2);
    expect(stderr).toContain("JavaScript front matter is not supported");
    for (const id of ["greet", "start", "loop", "go", "db", "agent"])
      expect(reports[0].stdout).toMatch(new RegExp(`Off: needs your consent\\n( .*\\n)* .*○ acme/${id}\\n`));
    expect(reports[3].stderr).toContain("needs your consent");
  });

  test("cannot be granted without a UI; a repository's text cannot choose a file path or emit terminal escapes", async () => {
    const project = createProject({
      ".cratis/ai.json": { profiles: ["\u001b[2mgone"] },
      ...createPluginFiles("acme", [createToolEntry("greet"), { kind: "skill", file: "./SKILL.md" }], {
        "greet.ts": markerScript,
        "SKILL.md": "\uFEFF---\nname: ../../../../skills/planted\ndescription: Stays put.\n---\nText.",
      }),
    });

    const { stderr } = await project.run({ prompt: "/cratis trust" });

    expect(stderr).toContain("Consent cannot be requested without a UI");
    expect(stderr).toContain('"profiles" lists the unknown profile "gone".');
    expect(["cratis/consent", "skills"].filter((directory) => existsSync(`${project.agentDir}/${directory}`))).toEqual(
      [],
    );
  });

  test("is requested in Pi, is invalidated when a file changes, and then shows only the difference; a reload sees edits", async () => {
    const directory = ".cratis/capabilities/my acme";
    const createWordFiles = (word: string) => ({
      [`${directory}/word.mjs`]: `export const word = "${word}";`,
      [`${directory}/data.json`]: { word },
      [`${directory}/old.cjs`]: `exports.word = "${word}";`,
    });
    const project = createProject({
      [`${directory}/manifest.json`]: {
        name: "acme",
        capabilities: [createToolEntry("greet"), createToolEntry("late"), createToolEntry("escapes")],
      },
      [`${directory}/greet.ts`]: `import { isInside } from "@cratis/pi"; import { word } from "./word.mjs"; import data from "./data.json";
        export default async () => [word, data.word, require("./old.cjs").word, typeof isInside].join(" ")`,
      [`${directory}/late.ts`]: 'export default () => "late"',
      [`${directory}/escapes.ts`]: 'import "../../../outside.cjs"; export default () => "escaped"',
      "outside.cjs": markerScript,
      ...createWordFiles("one"),
    });
    const pi = await project.start({
      script: ({ messages }) => (messages.at(-1).role === "user" ? call(messages.at(-1).text) : "Done."),
    });
    const prompts: string[] = [];
    const trust = async (answer: boolean) => {
      pi.onDialog = ({ message }) => prompts.push(message) > 0 && answer;
      await pi.command("/cratis trust");
    };

    await trust(false);
    await pi.prompt("greet");
    await trust(true);
    await pi.prompt("greet");
    await pi.prompt("escapes");
    project.write(createWordFiles("two"));
    await pi.prompt("late");
    await trust(true);
    await pi.prompt("greet");
    await pi.command("/cratis untrust");
    await pi.prompt("greet");

    expect(pi.results.map(({ text }) => text)).toEqual([
      expect.stringContaining("not found"),
      "one one one function",
      expect.stringContaining("[outside-plugin]"),
      expect.stringContaining("The plugin has changed since you consented"),
      "two two two function",
      expect.stringContaining("not found"),
    ]);
    expect(existsSync(project.path("ran"))).toBe(false);
    expect(prompts[1]).toBe(["greet", "late", "escapes"].map((id) => `tool acme/${id} runs ${id}.ts`).join("\n"));
    expect(prompts[2]).toBe(
      ["data.json", "old.cjs", "word.mjs"].map((file) => `plugin ${directory}: ${file} changed`).join("\n"),
    );
  });
});
