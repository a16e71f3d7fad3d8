import { call } from "@cratis/pi/testing";
import { describe, expect, test } from "vitest";
import { findEmbedded, stopEmbedded } from "../../../../capabilities/clax/discovery/embedded.ts";
import { createFormData } from "../../../apps/clax-server/support.ts";
import { reloadNowExtension } from "../../../support/interruptions.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { piVersions } from "../../../support/pi-versions.ts";
import { waitUntil } from "../../../support/wait.ts";
import {
  createClaxProject,
  createEmbeddedUser,
  getClaxHome,
  getErrors,
  pageHtml,
  parseResult,
  startAgent,
  waitForTurn,
} from "../support.ts";

const publish = call("clax_publish", { html: pageHtml });
const printChannel = call("bash", { command: `printf '{"channel":"%s"}' "$CLAX_CHANNEL"` });

describe.each(piVersions)("a Pi session's watches on $name", (piVersion) => {
  test("persist across /reload, a resume and a server stop; a new session has no watches and a restored CLAX_CHANNEL", async () => {
    const project = createClaxProject({
      piVersion,
      files: { "reload-now.mjs": reloadNowExtension },
      env: { CLAX_CHANNEL: "inherited" },
    });
    const user = createEmbeddedUser(project);
    const { pi, runSteps } = await startAgent(project, { args: ["-e", "./reload-now.mjs"] });
    const published = await runSteps(publish, publish, publish, publish);
    const [page, unarmed, unwatched, deleted] = published.map(({ artifact_id }) => artifact_id);
    const { queue } = await user.createApi().post("/queues", { name: "Bugs" });
    const [fork] = await runSteps(
      callOnDemand("clax_fork", { url_or_id: page }),
      callOnDemand("clax_watch", { url_or_id: unarmed, replies: false }),
      call("clax_publish", { id: unarmed, html: pageHtml }),
      callOnDemand("clax_watch", { url_or_id: unwatched, on: false }),
      callOnDemand("clax_queue_watch", { queue: queue.id }),
    );
    await user.createApi().delete(`/artifacts/${deleted}`);
    const { sessionFile } = await pi.send({ type: "get_state" });
    const getWatches = async () => {
      const [{ watches }] = await runSteps(callOnDemand("clax_status"));
      return Object.fromEntries(watches.map(({ artifact_id, replies_armed }) => [artifact_id, replies_armed]));
    };

    const readChannel = async () => (await runSteps(printChannel))[0].channel;

    await pi.command("/reload-now");
    await user.createThread(page, "@agent after the reload");
    await waitForTurn(pi, "after the reload");
    await user.createApi().post(`/queues/${queue.id}/reports`, createFormData({ title: "Cart", body: "It is empty" }));
    await waitForTurn(pi, "It is empty");
    expect(await getWatches()).toEqual({ [page]: true, [unarmed]: false, [fork.artifact_id]: true });

    expect(await readChannel()).toBe("agent");
    await pi.send({ type: "new_session" });
    expect(await readChannel()).toBe("inherited");
    expect(await getWatches()).toEqual({});
    await user.createThread(page, "@agent while it was away");

    await stopEmbedded(getClaxHome(project));
    await pi.send({ type: "switch_session", sessionPath: sessionFile });
    expect(await pi.command("/clax status")).toContain("not running");
    expect(await findEmbedded(getClaxHome(project))).toBeUndefined();
    await pi.command("/clax list");
    await waitForTurn(pi, "while it was away");
    expect(getErrors(pi)).toEqual([]);
  });
});

/** An extension that blocks Pi's start until the project has a file named `go`. */
const slowStart = `import { existsSync } from "node:fs";
export default (pi) => pi.on("resources_discover", async () => {
  while (!existsSync("go")) await new Promise((resolve) => setTimeout(resolve, 10));
});`;

test("without a UI, a resumed session gets its prompt before a waiting comment, and a fork gets no watch", async () => {
  const project = createClaxProject({ files: { "slow-start.mjs": slowStart } });
  const user = createEmbeddedUser(project);
  const first = await project.run({ script: [publish], prompt: "First." });
  const page = parseResult(first.results[0].text).artifact_id;
  const thread = await user.createThread(page, "@agent waiting");

  const running = project.run({ args: ["--continue", "-e", "./slow-start.mjs"], prompt: "Second." });
  await waitUntil(async () => (await user.getThread(page, thread)).feedback_state.state === "delivered");
  project.write({ go: "" });
  const userMessages = (await running).requests.at(-1).messages.filter(({ role }) => role === "user");
  expect(userMessages.map(({ text }) => text)).toEqual([
    "First.",
    "Second.",
    expect.stringContaining("@agent waiting"),
  ]);

  const fork = await project.run({ args: ["--fork", first.events[0].id], script: [callOnDemand("clax_status")] });
  expect(parseResult(fork.results[0].text).watches).toEqual([]);
});
