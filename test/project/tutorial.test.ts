import { readFileSync } from "node:fs";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { createTestProject, describeOnPiVersions, resolveRepositoryPath } from "../support/project.ts";

const codeBlocks = [
  ...readFileSync(resolveRepositoryPath("docs/tutorial.md"), "utf8").matchAll(/^```\w+(?: file=(\S+))?\n(.*?)^```/gms),
];

describeOnPiVersions("the tutorial", (createProject) => {
  test("its code blocks produce a working tool with a passing test", async () => {
    const project = createProject({ "a.txt": "just two" });
    const outputs: string[] = [];
    for (const [, file, text] of codeBlocks) {
      if (file) project.write({ [file]: text });
      for (const line of file ? [] : text.trim().split("\n")) {
        const { code, stdout, stderr } = await project.cli(...line.split(" ").slice(1));
        expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
        outputs.push(stdout);
      }
    }

    expect(outputs.join("")).toMatch(/pass 1\b/);
    expect((await project.run({ script: [call("acme_count_words", { path: "a.txt" })] })).results[0].text).toBe(
      "2 words",
    );
  });
});

test("a scaffolded plugin validates, type-checks and passes its test, and each check fails on an invalid plugin", async () => {
  const project = createTestProject();
  const pluginDirectory = ".cratis/capabilities/my-team";
  const tscCommand = [
    process.execPath,
    resolveRepositoryPath("node_modules/typescript/bin/tsc"),
    "-p",
    pluginDirectory,
    "--types",
    "node",
    "--typeRoots",
    resolveRepositoryPath("node_modules/@types"),
  ];
  const runChecks = async () =>
    (await Promise.all([project.cli("validate"), project.exec(tscCommand), project.cli("test", "my-team")])).map(
      ({ code, stdout }) => (code === 0 ? "ok" : stdout),
    );
  await project.cli("new", "my-team");

  expect(await runChecks()).toEqual(["ok", "ok", "ok"]);
  expect((await project.cli("new", "my-team")).stderr).toContain("is already used");

  project.write({
    [`${pluginDirectory}/greet.ts`]: project
      .read(`${pluginDirectory}/greet.ts`)
      .replace("{ who }", "{ who: { x: who } }"),
    [`${pluginDirectory}/tone.md`]: "---\n: :\n a\n---",
  });
  expect(await runChecks()).toEqual([
    expect.stringContaining("tone.md"),
    expect.stringContaining("'x' does not exist"),
    expect.stringMatching(/fail 1\b/),
  ]);
});
