import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pathMatcher } from "../../../host/base/globs.ts";
import { explainGlobs } from "../../../host/kinds/shared/explain-globs.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const createHook = (id: string, keys: object) => ({ kind: "hook", id, event: "tool_call", ...keys });
const createMarkerScript = (file: string) =>
  `require("node:fs").writeFileSync(${JSON.stringify(file)}, ""); module.exports = () => {};`;

describe("explain", () => {
  test.each([
    [["*.ts"], "*.ts does not match src/db/orders.ts; **/*.ts would"],
    [["src/*.ts"], "src/*.ts does not match src/db/orders.ts; src/**/*.ts would"],
    [["src"], "src does not match src/db/orders.ts; src/** would"],
    [["db/**"], "db/** does not match src/db/orders.ts; **/db/** would"],
    [["Src/**"], "Src/** does not match src/db/orders.ts; the case differs"],
    [["**/*.ts", "!src/db/**"], "!src/db/** excludes src/db/orders.ts"],
    [["**/*.cs"], "its paths are **/*.cs"],
  ])("says why %j does not match", (globs, text) => {
    expect(explainGlobs("", globs, ["src/db/orders.ts"])).toMatchObject({ applies: false, text });
  });

  test("agrees with the matcher, and proposes only globs that match", async () => {
    const joinSegments = (...segments: string[]) =>
      fc.array(fc.constantFrom(...segments), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
    const globs = fc.array(joinSegments("a", "!a", "b", "*", "**", "*.ts"), { minLength: 1, maxLength: 2 });
    const property = fc.property(globs, joinSegments("a", "b", "c.ts"), (patterns, file) => {
      const { applies, text } = explainGlobs("", patterns, [file]);
      expect(applies).toBe(pathMatcher(patterns)(file));
      const [, proposal] = /; (\S+) would$/.exec(text) ?? [];
      if (proposal) expect(pathMatcher([proposal])(file)).toBe(true);
    });
    await fc.assert(property, { seed: 14, numRuns: 300 });
  });

  test("lists mismatches and the guards' decisions, and runs no code of a trusted repository", async () => {
    const project = createTestProject();
    const marker = project.path("ran");
    const claude = { protocol: "claude-code", command: "true" };
    project.write(
      createPluginFiles(
        "acme",
        [
          createHook("shallow", { match: { paths: ["*.ts"] }, message: "No." }),
          createHook("push", { match: { tools: ["bash"], pattern: "git push" }, message: "Open a pull request." }),
          createHook("module", { guard: true, module: "marker.cjs" }),
          createHook("command", { command: "node", args: ["${pluginRoot}/marker.cjs"] }),
          createHook("claude", { ...claude, claude: { matcher: "Bash" } }),
        ],
        { "marker.cjs": createMarkerScript(marker) },
      ),
    );
    const { runCommand } = await loadTestWorkspace(project);
    await runCommand("trust");
    const explain = async (...args: string[]) => (await runCommand("explain", ...args)).text;

    const text = await explain("src/db/orders.ts");
    expect(text).toMatch(
      /not match:\n● acme\/shallow +hook +\*\.ts does not match src\/db\/orders\.ts; \*\*\/\*\.ts would\n/,
    );
    expect(text).toMatch(/acme\/push +hook +its tools are bash\n● acme\/claude +hook +it runs for Bash\n/);
    expect(text).toContain(
      "A write passes the guards that were checked.\n  Not run, and may block it: acme/module, acme/command",
    );
    for (const path of ["bin/deploy", "./Dockerfile"]) expect(await explain(path)).toContain("A write passes");
    await expect(explain("acne/push")).rejects.toThrow('Did you mean "acme/push"?');
    expect(await explain("yarn.lock")).toMatch(
      /A read passes[\s\S]*A write would be blocked:\n +BLOCKED by cratis-hooks\/write-guard/,
    );
    expect(await explain("--command", "git push")).toContain("BLOCKED by acme/push: Open a pull request.");
    expect(await explain("--command", "cat .env")).toContain("BLOCKED by cratis-hooks/secrets-guard");
    expect(await explain("--command", "touch ran")).toMatch(
      /passes[\s\S]*may block it: acme\/module, acme\/command, acme\/claude$/,
    );
    await expect(explain("--command", "cat", ".env")).rejects.toThrow("in quotes");
    expect(existsSync(marker)).toBe(false);
  });
});

test("status and explain stay short with 150 plugins, and list the rest on request", async () => {
  const plugins = Array.from({ length: 150 }, (_, index) =>
    createPluginFiles(`team${index}`, [
      createHook("other", { match: { paths: [index === 99 ? "*.ts" : `team${index}/**`] }, message: "No." }),
      createHook("pending", { command: "node" }),
    ]),
  );
  const { runCommand, plan } = await loadTestWorkspace(Object.assign({}, ...plugins));
  const getLines = async (...args: string[]) => (await runCommand(...args)).text.split("\n");

  const summary = await getLines("status");
  expect(summary.length).toBeLessThanOrEqual(24);
  const sumColumn = (lines: string[], heading: string) => {
    const end = lines[0].indexOf(heading) + heading.length;
    return lines
      .slice(1, lines.indexOf(""))
      .reduce((sum, line) => sum + (Number(/ \d+$/.exec(line.padEnd(end).slice(0, end))) || 0), 0);
  };
  const activeCount = plan.capabilities.filter(({ active }) => active).length;
  expect(summary).toContainEqual(expect.stringContaining("144 more plugins"));
  expect(["On", "Off", "Chars"].map((heading) => sumColumn(summary, heading))).toEqual([
    activeCount,
    plan.capabilities.length - activeCount,
    plan.contextChars,
  ]);
  expect(sumColumn(await getLines("status", "--all"), "Chars")).toBe(plan.contextChars);
  expect((await getLines("status", "--all")).filter((line) => /[●○] \S+\//.test(line))).toHaveLength(
    plan.capabilities.length,
  );
  const { capabilities } = JSON.parse((await runCommand("status", "team14?/other", "team7", "--json")).text);
  expect(capabilities).toHaveLength(12);
  expect((await runCommand("status", "team7")).text.match(/team\d+\/\w+/g)).toEqual([
    "team7/pending",
    "team7/other",
    "team7/pending",
  ]);
  await expect(runCommand("status", "cratis-hoks")).rejects.toThrow('Did you mean "cratis-hooks"?');
  await expect(runCommand("stats")).rejects.toThrow("In Pi, run: /cratis stats");

  const explanation = await getLines("explain", "src/a.ts");
  expect(explanation.length).toBeLessThanOrEqual(42);
  expect(explanation[explanation.indexOf("What does not match:") + 1]).toContain("team99/other");
  expect((await getLines("explain", "src/a.ts", "--all")).filter((line) => line.includes("/other"))).toHaveLength(150);
});
