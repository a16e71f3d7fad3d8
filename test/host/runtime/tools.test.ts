import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { callOnDemand } from "../../support/on-demand.ts";
import { createPluginFiles, describeOnPiVersions, getToolNames, pi1 } from "../../support/project.ts";

const who = { type: "object", properties: { who: { type: "string" } }, required: ["who"] };
const createToolEntry = (id, overrides = {}) => ({
  kind: "tool",
  id,
  name: `acme_${id}`,
  description: `Does ${id}.`,
  module: `./${id}.ts`,
  ...overrides,
});

describeOnPiVersions("tools", (createProject, piVersion) => {
  test("return strings, JSON and whole results, import once, honor `sequential`, fail independently, and yield a taken name", async () => {
    const options = {
      type: "object",
      properties: { greeting: { type: "string", default: "Hi" }, mark: { default: "." } },
    };
    const project = createProject({
      ".cratis/ai.json": { capabilities: { "acme/greet": { mark: "!" } } },
      ".pi/extensions/other.js": `export default (pi) => pi.registerTool({ name: "acme_taken", label: "x", description: "theirs",
        parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text: "theirs" }] }) })`,
      ...createPluginFiles(
        "acme",
        [
          createToolEntry("greet", { parameters: who, options }),
          createToolEntry("count"),
          createToolEntry("fail"),
          createToolEntry("broken"),
          createToolEntry("unused"),
          createToolEntry("parallel", { module: "./overlap.ts" }),
          createToolEntry("serial", { module: "./overlap.ts", sequential: true }),
          createToolEntry("taken", { module: "./count.ts" }),
        ],
        {
          "greet.ts":
            "export default ({ who }: { who: string }, { options }) => `${options.greeting} ${who}${options.mark}`",
          "count.ts": "await new Promise((r) => setTimeout(r, 20)); let n = 0; export default () => ({ n: ++n })",
          "fail.ts": 'export default () => ({ content: [{ type: "text", text: "tool error" }], isError: true })',
          "broken.ts": "export const notDefault = 1; export default 7",
          "overlap.ts": `let runningCount = 0;
            export default async () => {
              runningCount++;
              await new Promise((resolve) => setTimeout(resolve, 20));
              return \`\${runningCount--} running\`;
            }`,
          "unused.ts":
            'import { writeFileSync } from "node:fs"; writeFileSync("imported", ""); export default () => ""',
        },
      ),
    });
    await project.cli("trust");

    const { results, stderr } = await project.run({
      script: [
        call("acme_greet", { who: "Pi" }),
        [call("acme_count"), call("acme_count")],
        call("acme_fail"),
        call("acme_broken"),
        call("acme_broken"),
        [call("acme_parallel"), call("acme_parallel")],
        [call("acme_serial"), call("acme_serial")],
        call("acme_taken"),
      ],
    });

    expect(results.map(({ text, isError }) => [text, isError])).toEqual([
      ["Hi Pi!", false],
      ['{\n  "n": 1\n}', false],
      ['{\n  "n": 2\n}', false],
      ["tool error", true],
      ["The default export of acme/broken has type number; expected a function.", true],
      ["The default export of acme/broken has type number; expected a function.", true],
      ...["2 running", "1 running", "1 running", "1 running"].map((text) => [text, false]),
      ["theirs", false],
    ]);
    expect(stderr.trim().split("\n")).toEqual([
      expect.stringMatching(
        /other\.js already has the tool name "acme_taken".*"acme\/taken": false.*\[tool-name-taken\]/,
      ),
      expect.stringContaining("acme/broken failed"),
    ]);
    expect(() => project.read("imported")).toThrow("ENOENT");
  });

  test("on demand are found, checked and run through cratis_tools, and hooks see their real names", async () => {
    const lazy = { exposure: "on-demand", module: "./echo.ts" };
    const project = createProject({
      ".cratis/ai.json": {},
      ".pi/extensions/spy.js":
        'export default (pi) => pi.on("tool_call", (e) => { console.error("spy saw " + e.toolName) })',
      ...createPluginFiles(
        "acme",
        [
          createToolEntry("greet", { ...lazy, parameters: who }),
          createToolEntry("secret", lazy),
          createToolEntry("wipe", { ...lazy, destructive: true }),
          { kind: "hook", id: "no", event: "tool_call", match: { tools: ["acme_secret"] }, message: "Not that." },
          { kind: "hook", id: "tip", event: "tool_result", match: { tools: ["acme_g*"] }, message: "Be kind." },
        ],
        { "echo.ts": "export default (args, { call }) => `${call.name} ${JSON.stringify(args)}`" },
        { description: "Acme's things" },
      ),
    });
    await project.cli("trust");

    const { results, requests, stderr } = await project.run({
      script: [
        call("cratis_tools", { search: "greet" }),
        callOnDemand("acme_greet", { who: 1 }),
        callOnDemand("acme_greet", { who: "Pi" }),
        callOnDemand("acme_secret"),
        callOnDemand("nope"),
      ],
    });

    expect(results[0].text).toContain(`acme_greet: Does greet.\nParameters: ${JSON.stringify(who)}`);
    expect(results[1]).toMatchObject({
      isError: true,
      text: `Invalid arguments for acme_greet: "who" must be string.\nParameters: ${JSON.stringify(who)}`,
    });
    expect(results[2]).toMatchObject({ isError: false, text: 'acme_greet {"who":"Pi"}\n[acme/tip] Be kind.' });
    expect(results[3]).toMatchObject({ isError: true, text: "BLOCKED by acme/no: Not that." });
    expect(results[4].text).toContain('There is no on-demand tool "nope"');
    expect(requests[0].tools.find(({ name }) => name === "cratis_tools").description).toContain(
      "- acme: Acme's things",
    );
    expect(getToolNames(requests[0]).filter((name) => name.startsWith("acme"))).toEqual(
      piVersion === pi1 ? [] : ["acme_wipe"],
    );
    expect(stderr.includes("spy saw acme_greet")).toBe(piVersion === pi1);
    for (const { system, tools } of requests)
      expect({ system, tools }).toEqual({ system: requests[0].system, tools: requests[0].tools });

    const allowed = await project.run({
      args: ["--tools", "acme_greet,cratis_tools"],
      script: [callOnDemand("acme_secret")],
    });
    expect(getToolNames(allowed.requests[0]).sort()).toEqual(["acme_greet", "cratis_tools"]);
    expect(allowed.results[0].text).toBe("BLOCKED by acme/no: Not that.");
  });
});
