// The features that only a Clax daemon has. These tests run if CLAX_BIN is set, and require Clax 0.15.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, onTestFinished, test } from "vitest";
import { createHttpClient } from "../../apps/clax-server/support.ts";
import { callOnDemand } from "../../support/on-demand.ts";
import { waitUntil } from "../../support/wait.ts";
import { claxBinary, daemonEnvironment } from "./real-daemon.ts";
import {
  clipField,
  createClaxProject,
  createUserClient,
  getClaxHome,
  getErrors,
  pageHtml,
  startAgent,
  waitForTurn,
} from "./support.ts";

/** Starts a daemon, and signs in to it as its owner's browser does. */
async function startDaemon() {
  const project = createClaxProject({ env: daemonEnvironment });
  onTestFinished(async () => void (await project.exec([claxBinary, "stop"])));
  await project.exec([claxBinary, "serve"]);
  const user = createUserClient(join(getClaxHome(project), "daemon.json"));
  const { port } = user.readAddress();
  const { path } = await user.createApi().post("/browser-login", {});
  const { headers, bytes } = await createHttpClient(port, {}, "").get(path);
  const browser = createHttpClient(port, {
    cookie: headers["set-cookie"][0].split(";")[0],
    "x-clax-owner-proof": /data-proof="([^"]+)"/.exec(String(bytes))[1],
    origin: `http://127.0.0.1:${port}`,
  });
  return { project, user, browser, port };
}

test.runIf(claxBinary)("page contracts, a site's policy and a queue request", async () => {
  const { project, browser } = await startDaemon();
  const { runSteps } = await startAgent(project);
  const [{ artifact_id: id }, asked] = await runSteps(
    call("clax_publish", { html: pageHtml, contract: "clax@1.0" }),
    callOnDemand("clax_queue_request", { name: "Shop", origins: ["http://localhost:3000"], timeout_s: 1 }),
  );
  expect(asked).toMatchObject({ status: "pending", call_again: true });
  const { queue } = await browser.post(`/queue-requests/${asked.request_id}/approve`, {});
  const setPolicy = (content_security_policy) =>
    callOnDemand("clax_publish_public", { url_or_id: id, content_security_policy, timeout_s: 1 });
  const [, manifest, restricted, unrestricted, approved, repeated, watched, reports] = await runSteps(
    call("clax_publish", { id, html: '<script>claude.use("db")</script>' }),
    callOnDemand("clax_read", { url_or_id: id, path: "clax.json" }),
    setPolicy("self"),
    setPolicy("unrestricted"),
    callOnDemand("clax_queue_request", { request_id: asked.request_id, write_env: project.path(".env") }),
    callOnDemand("clax_queue_request", { request_id: asked.request_id }),
    callOnDemand("clax_queue_watch", { queue: queue.id }),
    callOnDemand("clax_queue_list", { queue: queue.id }),
  );
  expect(JSON.parse(manifest.content).contract).toBe("claude@0.3");
  expect([restricted.status, unrestricted.status]).toEqual(["self", "approval_pending"]);
  expect([approved.status, approved.token, repeated.grant_taken]).toEqual(["approved", undefined, true]);
  expect(project.read(".env")).toMatch(
    new RegExp(`^\\nCLAX_QUEUE=${queue.id}\\nCLAX_QUEUE_TOKEN=cxq_\\S+\\nCLAX_QUEUE_KEY=[\\w+/=-]{40,}\\n$`),
  );
  expect([watched.watching, reports.reports]).toEqual([true, []]);
});

test.runIf(claxBinary)("the comment loop in remote mode", async () => {
  const { user, browser, port } = await startDaemon();
  const guest = createClaxProject();
  const connecting = spawn(claxBinary, ["connect", `http://127.0.0.1:${port}`, "--yes", "--no-browser"], {
    env: { HOME: guest.home, CLAX_HOME: getClaxHome(guest) },
  });
  onTestFinished(() => void connecting.kill());
  let output = "";
  for (const stream of [connecting.stdout, connecting.stderr]) stream.on("data", (chunk) => (output += chunk));
  const exited = once(connecting, "exit");
  const [, user_code] = await waitUntil(() => /request (\w{4}-\w{4})/.exec(output));
  const { grants } = await browser.get("/grants?status=pending");
  expect((await browser.post(`/grants/${grants[0].id}/approve`, { user_code, name: "guest" })).status).toBe(200);
  expect((await exited)[0], output).toBe(0);

  const { pi, runSteps } = await startAgent(guest);
  const [published, status] = await runSteps(call("clax_publish", { html: pageHtml }), callOnDemand("clax_status"));
  expect([published.title, status.remote]).toEqual(["Launch plan", true]);
  const page = published.artifact_id;
  const thread = await user.createThread(page, "@agent add a date", clipField);
  expect((await waitForTurn(pi, "add a date")).messages.at(-1).images).toBe(1);
  const [revised, resolved] = await runSteps(
    call("clax_publish", { id: page, html: `${pageHtml}<p>1 May`, addresses: [thread] }),
    call("clax_comments_resolve", { url_or_id: page, thread_id: thread }),
  );
  expect([revised.version, resolved.status, getErrors(pi)]).toEqual([2, "resolved", []]);
});
