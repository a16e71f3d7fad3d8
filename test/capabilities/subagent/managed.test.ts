import { expect, test } from "vitest";
import { createTestProject } from "../../support/project.ts";

test("both tools are inactive only in a managed installation that has their extension", async () => {
  const testProject = createTestProject({ ".cratis/ai.manifest.json": {} });
  const countActiveTools = async () => {
    const { capabilities } = JSON.parse((await testProject.cli("status", "--json")).stdout);
    const ids = ["subagent/subagent", "cratis-hooks/quality-gate"];
    return capabilities.filter(({ id, active }) => active && ids.includes(id)).length;
  };
  expect(await countActiveTools()).toBe(2);
  testProject.write({ ".pi/extensions/subagent/index.ts": "", ".pi/extensions/cratis-hooks/index.ts": "" });
  expect(await countActiveTools()).toBe(0);
});
