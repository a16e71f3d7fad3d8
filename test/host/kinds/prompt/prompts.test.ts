import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createPluginFiles, describeOnPiVersions } from "../../../support/project.ts";
import { createSkill } from "../../plugins/formats/support.ts";

const guard = {
  kind: "hook",
  id: "no-touch",
  event: "tool_call",
  match: { tools: ["bash"], pattern: "touch" },
  message: "No touch.",
};
const files = {
  ".cratis/ai.json": { plugins: ["./a", "./b"] },
  ...createPluginFiles("guard", [guard]),
  "a/commands/greet.md":
    "---\ndescription: Greets\nargument-hint: [who]\n---\n!`echo Hello $ARGUMENTS` @notes.txt @.env",
  "b/prompts/native.md": "Native $2.",
  "a/commands/unused.md": "Unused.",
  "a/commands/mine.md": "Plugin text.",
  "a/commands/blocked.md": "!`touch created`",
  "a/skills/setup/SKILL.md": createSkill("setup", "Run ${CLAUDE_PLUGIN_ROOT}/setup."),
  "b/skills/setup/SKILL.md": createSkill("setup", "The other."),
  "notes.txt": "Notes.",
  ".env": "TOKEN=secret-value",
};
const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const getLastText = ({ requests }) => requests.at(-1).messages.at(-1).text;

describeOnPiVersions("a plugin's commands", (createProject) => {
  test("expand on use, pass the guards and yield to the user's prompts, in print and RPC modes", async () => {
    const project = createProject(files);
    project.write({ "prompts/mine.md": "User text." }, project.agentDir);
    await project.cli("trust");
    const printed = getLastText(await project.run({ prompt: "/greet $(id); you" }));
    expect(printed).toContain('Hello $(id); you @notes.txt @.env\n\n<file name="notes.txt">\nNotes.\n</file>');
    expect(printed).not.toContain("secret-value");

    const pi = await project.start();
    const { commands } = await pi.send({ type: "get_commands" });
    expect(commands).toContainEqual(expect.objectContaining({ name: "greet", description: "[who] — Greets" }));
    for (const [line, expected] of [
      ["/greet you", "Hello you"],
      ["/a:greet again", "Hello again"],
      ["/mine", "User text."],
      ["/a:mine", "Plugin text."],
      ["/skill:a-setup", `Run ${project.path("a").replaceAll("\\", "/")}/setup.`],
      ["/skill:b-setup", "The other."],
    ]) {
      await pi.prompt(line);
      expect(getLastText(pi)).toContain(expected);
    }
    expect(pi.notices).toContainEqual(expect.stringContaining("/greet did not include .env"));

    // After a reload, the host must not take its own templates for the user's.
    await pi.command("/cratis disable a/commands/unused");
    const sendAndWait = async (command: object) => {
      const from = pi.events.length;
      await pi.send({ type: "prompt", ...command });
      await pi.waitFor(({ type }) => type === "agent_end", from);
      while ((await pi.send({ type: "get_state" })).isStreaming);
    };
    await sendAndWait({ message: "/greet picture", images: [{ type: "image", mimeType: "image/png", data: pixel }] });
    expect(pi.requests.at(-1).messages.at(-1)).toMatchObject({
      text: expect.stringMatching(/^Hello picture/),
      images: 1,
    });
    await pi.send({ type: "steer", message: '/native a "b c"' });
    await pi.send({ type: "follow_up", message: '/b:native a "d e"' });
    await pi.send({ type: "follow_up", message: "/greet later" });
    await pi.prompt("Start.");
    const texts = pi.requests.at(-1).messages.map(({ text }) => text);
    expect(texts).toEqual(expect.arrayContaining(["Native b c.", "Native d e."]));
    expect(texts.at(-1)).toMatch(/^Hello later|greet\.md and follow it\. Its arguments: later$/);

    expect(await pi.command("/blocked")).toContain("No touch.");
    expect(() => readFileSync(project.path("created"))).toThrow("ENOENT");
    project.write({ "a/commands/mine.md": "!`echo new`" });
    expect(await pi.command("/a:mine")).toContain("have changed");
  });
});
