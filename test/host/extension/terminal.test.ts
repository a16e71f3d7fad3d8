import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, test } from "vitest";
import { piVersions } from "../../support/pi-versions.ts";
import { createPluginFiles, createTestProject } from "../../support/project.ts";
import { hasTmux, startedMarker, startInTerminal } from "../../support/terminal.ts";

const report = `export default () => ({ first: "one", list: [1, 2, 3, 4, 5, 6], last: "end" })`;

async function runTerminalScenario(piVersion) {
  const project = createTestProject(
    {
      ".cratis/ai.json": "{ broken",
      ...createPluginFiles("acme", [{ kind: "service", id: "idle", module: "idle.ts" }], {
        "idle.ts": "export default () => {}",
      }),
    },
    { piVersion, env: { CRATIS_DEBUG: "1" } },
  );
  const tool = { kind: "tool", id: "report", name: "own_report", description: "Reports", module: "report.ts" };
  project.write(
    {
      "manifest.json": {
        name: "own",
        capabilities: [
          tool,
          { kind: "hook", id: "bash", event: "user_bash", module: "bash.ts" },
          { kind: "prompt", file: "greet.md" },
        ],
      },
      "bash.ts": 'export default ({ command }, { notify }) => notify(`user_bash: ${command}`, "warning")',
      "report.ts": report,
      "greet.md": "---\ndescription: Greets somebody\n---\nSay hello to $1.",
    },
    join(project.agentDir, "cratis/capabilities/own"),
  );
  const { sendKeys, waitForScreen } = await startInTerminal(project, piVersion.options.pi, [
    call("own_report", { text: "word ".repeat(40) }),
  ]);

  await waitForScreen("Allow this in", "service acme/idle");
  sendKeys("Escape");
  await waitForScreen("[invalid-json]", "[needs-consent]", "1 problem", startedMarker);

  sendKeys("Report.", "Enter");
  await waitForScreen('first="one" list=[1,2,3,4,5,6] last="end"', "Done.", /own_report text="[word ]+…/);
  sendKeys("C-o");
  await waitForScreen('"last": "end"');

  sendKeys("C-o", "/reload", "Enter");
  const reloaded = await waitForScreen("Reloaded", "[invalid-json]", "[needs-consent]", 'last="end"');
  expect(reloaded.match(/\[invalid-json\]/g)).toHaveLength(1);

  sendKeys("!echo hello", "Enter");
  expect(await waitForScreen("user_bash: echo hello")).not.toContain("own/bash");
  expect(project.read(join(project.agentDir, "cratis/debug.log"))).toContain("own/bash: user_bash: matches");

  sendKeys("/gree");
  await waitForScreen("Greets somebody");
  sendKeys("Tab");
  await waitForScreen("/greet");
  sendKeys("everyone", "Enter");
  await waitForScreen("Say hello to everyone.");

  sendKeys("/cratis ", "Enter");
  await waitForScreen("type to filter");
  sendKeys("hooks guardx", "BSpace");
  expect(await waitForScreen("Filter: hooks guard\n", "cratis-hooks/store-guard")).not.toContain("(skill)");
  sendKeys("Down", "Enter");
  await waitForScreen("cratis-hooks/write-guard is on", "Disable");
  sendKeys("Enter");
  await waitForScreen("Filter: hooks guard\n", "→ ● cratis-hooks/write-guard");
}

test.skipIf(!hasTmux)(
  "in a terminal, consent is requested once, problems stay visible, results expand, user_bash hooks run, prompts complete and typing filters /cratis",
  async () => {
    await Promise.all(piVersions.map(runTerminalScenario));
  },
);
