import { expect, onTestFinished, test, vi } from "vitest";
import { kinds } from "../../../host/kinds/index.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { loadTestWorkspace } from "../../support/workspace.ts";

test("if planning a project's plugin throws, the guards and personal plugins load without the project's settings", async () => {
  const project = createTestProject({
    ".cratis/ai.json": { capabilities: { "cratis/general": false } },
    ...createPluginFiles("acme", [{ kind: "rule", file: "a.md" }], { "a.md": "Text." }),
  });
  project.write({ "cratis/capabilities/mine/rules/b.md": "Text." }, project.agentDir);
  const spy = vi.spyOn(kinds.rule, "countContextChars").mockImplementation(({ capability }) => {
    if (capability.origin === "project") throw new Error("Injected failure");
    return 0;
  });
  onTestFinished(() => spy.mockRestore());

  const { getCapability, listActiveIds, problems } = await loadTestWorkspace(project);

  expect(problems).toMatchObject([
    { file: project.path(".cratis"), cause: expect.stringContaining("Injected failure") },
  ]);
  expect([listActiveIds("acme/"), listActiveIds("mine/")]).toEqual([[], ["rules/b"]]);
  expect([getCapability("cratis-hooks/write-guard").active, getCapability("cratis/general").active]).toEqual([
    true,
    true,
  ]);
});
