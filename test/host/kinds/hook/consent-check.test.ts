import { linkSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { assertHookConsent } from "../../../../host/kinds/hook/consent-check.ts";
import { DirectoryWatch } from "../../../../host/runtime/directory-watch.ts";
import { createTestRuntime } from "../../runtime/support.ts";

const directory = ".cratis/capabilities/acme";
const files = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`lib/${index % 6}/${index}.js`, ""]));

test.each([
  ["an edited script", (project) => project.write({ [`${directory}/run.js`]: "2" })],
  ["an edited library", (project) => project.write({ [`${directory}/lib/1/1.js`]: "2" })],
  ["a file in an empty directory", (project) => project.write({ [`${directory}/empty/new.js`]: "2" })],
  ["a write through a hard link", (project) => writeFileSync(project.path("link.js"), "2")],
  [
    "a replaced parent directory",
    (project) => {
      renameSync(project.path(".cratis"), project.path("old"));
      project.write({ [`${directory}/run.js`]: "2" });
    },
  ],
  ["untrust", (_project, workspace) => workspace.consent.revokeAll()],
])("a large plugin's files are checked once, until %s ends consent", async (_name, change) => {
  const hook = { kind: "hook", id: "run", event: "tool_call", command: "node", args: ["${pluginRoot}/run.js"] };
  const { workspace, runtime } = await createTestRuntime([hook], { ...files, "run.js": "1" });
  onTestFinished(() => runtime.close());
  const { project } = workspace;
  mkdirSync(project.path(`${directory}/empty`));
  linkSync(project.path(`${directory}/lib/0/0.js`), project.path("link.js"));
  const probe = new DirectoryWatch(project.path(directory));
  probe.close();
  const checkFiles = vi.spyOn(workspace.consent, "isGranted");
  const assertConsent = () => assertHookConsent(workspace.getCapability("acme/run"), runtime);

  for (let run = 0; run < 3; run++) await assertConsent();
  expect(checkFiles).toHaveBeenCalledTimes(probe.isSupported ? 1 : 3);

  change(project, workspace);
  await expect(assertConsent()).rejects.toThrow(/consent/);
  await expect(assertConsent()).rejects.toThrow(/consent/);
});
