import { expect, test } from "vitest";
import { expectCleanInterruptions, promptUntilBusy } from "../../../support/interruptions.ts";
import { nonTerminatingScript } from "../../../support/non-terminating-script.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { expectExited } from "../../../support/processes.ts";
import { createTestProject, describeOnPiVersions } from "../../../support/project.ts";
import { waitUntil } from "../../../support/wait.ts";
import { createFakeServerEntry, fakeServerFile, getStartedPids, installUserServers, readServerLog } from "./support.ts";

// As under npx, the server is a grandchild of Pi.
const launcher = `require("node:child_process").spawn(process.execPath, [process.argv[1]], { stdio: "inherit" })`;
const launched = createFakeServerEntry("db", { args: ["-e", launcher, fakeServerFile] });

describeOnPiVersions("an MCP call", (createProject) => {
  test("keeps its server when it is cancelled, and leaves no process when the session ends", async () => {
    const project = installUserServers(createProject({ "endless.cjs": nonTerminatingScript }), launched);

    await expectCleanInterruptions(project, () => callOnDemand("db_wait"), { lastsForSession: true });

    const [first] = getStartedPids(project);
    const countFirstServerEvents = (event) => readServerLog(project, event).filter(({ pid }) => pid === first).length;
    expect(countFirstServerEvents("call")).toBe(3);
    expect(countFirstServerEvents("notifications/cancelled")).toBeGreaterThanOrEqual(2);
  });
});

test("a start can be cancelled, and a Pi that is killed leaves no server", async () => {
  const project = installUserServers(
    createTestProject({ "endless.cjs": nonTerminatingScript }),
    launched,
    createFakeServerEntry("silent"),
  );
  const pi = await project.start({
    script: ({ messages }) => callOnDemand(messages.at(-1).text === "Work." ? "db_wait" : "silent_echo"),
  });

  await pi.send({ type: "prompt", message: "Echo." });
  await waitUntil(() => getStartedPids(project).length > 0);
  await pi.send({ type: "abort" });
  await pi.waitFor(({ type }) => type === "agent_end");
  expect(pi.results[0].text).toMatch(/abort/i);

  const pids = await promptUntilBusy(project, pi);
  pi.child.kill("SIGKILL");
  await expectExited(...pids, ...getStartedPids(project));
});
