import { expect, test } from "vitest";
import { createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

const file = ".cratis/ai.json";

test("the nearest ai.json, up to the Git root, determines the project root", async () => {
  const project = createTestProject({
    [file]: {},
    [`app/${file}`]: {},
    "app/src/a": "",
    "lib/a": "",
    "other/.git": "gitdir: x",
    "other/src/a": "",
  });
  const findRoot = async (cwd: string) => {
    const { config } = await loadTestWorkspace(project, { cwd });
    return [config.projectRoot, config.hasAiJson];
  };
  expect(await findRoot("app/src")).toEqual([project.path("app"), true]);
  expect(await findRoot("lib")).toEqual([project.root, true]);
  expect(await findRoot("other/src")).toEqual([project.path("other"), false]);
});
