import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { describe, expect, test } from "vitest";
import { findRepository } from "../../../../capabilities/clax/session/repository.ts";
import { createInterruptions, reloadNowExtension } from "../../../support/interruptions.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { piVersions, resolveRepositoryPath } from "../../../support/pi-versions.ts";
import { expectExited, listDescendants } from "../../../support/processes.ts";
import { createTemporaryDirectory } from "../../../support/temporary-directory.ts";
import { waitUntil } from "../../../support/wait.ts";
import {
  artifactId,
  createErrorResponse,
  createFakeBinary,
  daemonToken,
  isClaxUnsupported,
  sendResponse,
  startFakeDaemon,
  threadId,
  writeFixture,
} from "../fakes.ts";
import {
  countMessages,
  createClaxProject,
  getClaxHome,
  getErrors,
  parseResult,
  startAgent,
  waitForTurn,
  waitUntilIdle,
} from "../support.ts";

const decodeHeader = (header) => JSON.parse(Buffer.from(header, "base64url").toString());
const getSessionId = ({ headers }) => headers["x-clax-session"];

async function createProjectWithDaemon(options, handle?) {
  const daemon = await startFakeDaemon(handle);
  const project = createClaxProject(options);
  daemon.writeAddressFile(getClaxHome(project));
  const findOpenRequests = (pattern = /./) => daemon.findRequests(pattern).filter(({ isOpen }) => isOpen);
  return { daemon, project, findOpenRequests };
}

describe.each(piVersions)("a Clax session on $name", (piVersion) => {
  test("persists across an abort and a compaction, and ends with /new, a fork, a resume, /reload and SIGTERM", async () => {
    const settings = { compaction: { keepRecentTokens: 1 } };
    const { daemon, project, findOpenRequests } = await createProjectWithDaemon({
      piVersion,
      settings,
      files: { "reload-now.mjs": reloadNowExtension },
    });
    const { pi, queueSteps } = await startAgent(project, { args: ["-e", "./reload-now.mjs"] });
    const getEndRequests = () => daemon.findRequests(/^PATCH/).map(({ url, body }) => `${url} ${body}`);
    const countRegistrations = () => daemon.findRequests(/^POST \/api\/sessions$/).length;

    /** An abort leaves the poll open, so that a comment in transit is not lost. `endPoll` ends it as a daemon does. */
    async function interruptWait(interrupt: (endPoll: () => void) => unknown) {
      queueSteps(call("clax_wait_for_feedback", { timeout_s: 600 }));
      await pi.send({ type: "prompt", message: "Wait." });
      const wait = await waitUntil(() => findOpenRequests(/tier=wait/)[0]);
      await interrupt(() => sendResponse(wait.response, { body: { feedback: [], text: "", waited_s: 5 } }));
      await waitUntil(() => !wait.isOpen);
    }

    /** Responds to the follow-up poll with `text`, and waits for the client's next poll. */
    async function deliverComment(text: string) {
      const poll = await waitUntil(() => findOpenRequests(/tier=inject/).at(-1));
      sendResponse(poll.response, { body: { feedback: [{ comment_id: text, url: "the page" }], text } });
      await waitUntil(() => findOpenRequests(/tier=inject/).some((next) => next !== poll));
    }

    /** Asserts that session `S<n>` alone remains, with one open poll, and that a comment reaches it. */
    async function expectOnlySession(n: number, text: string) {
      await waitUntilIdle(pi);
      await waitUntil(() => findOpenRequests().map(getSessionId).join() === `S${n}`);
      expect(getEndRequests()).toEqual(
        Array.from({ length: n - 1 }, (_, index) => `/api/sessions/S${index + 1} {"ended":true}`),
      );
      await deliverComment(text);
      await waitForTurn(pi, text);
    }

    const { ofResponse, ofSession } = await createInterruptions(pi);
    await interruptWait((endPoll) => ofResponse.abort().then(endPoll));
    expect(parseResult((await waitUntil(() => pi.results[0])).text).error.code).toBe("cancelled");
    await expectOnlySession(1, "[clax] after an abort");

    await interruptWait((endPoll) => {
      queueSteps(async () => {
        endPoll();
        await deliverComment("[clax] during a compaction");
        return "A summary.";
      });
      return ofResponse.compaction();
    });
    const turn = await waitForTurn(pi, "[clax] during a compaction");
    expect(turn.messages[0].text).toContain("A summary.");
    expect(countMessages(pi, "[clax] during a compaction")).toBe(1);

    for (const [before, [interruptionName, interrupt]] of Object.entries(ofSession).entries()) {
      await interruptWait(interrupt);
      await expectOnlySession(before + 2, `[clax] after ${interruptionName}`);
    }

    await interruptWait(() => pi.child.kill("SIGTERM"));
    await pi.exited;
    await expect.poll(() => findOpenRequests()).toEqual([]);
    expect([countRegistrations(), getEndRequests().length, getErrors(pi)]).toEqual([5, 5, []]);
  });
});

test("registers at the start, attributes its calls, and retries a request once when that is safe", async () => {
  const failures = [];
  const files = { ".git/HEAD": "ref: refs/heads/feature/cart\n" };
  const handle = (request) => (request.url === "/api/artifacts" ? failures.shift()?.(request) : undefined);
  const { daemon, project, findOpenRequests } = await createProjectWithDaemon({ files }, handle);
  const { pi, runSteps, queueSteps } = await startAgent(project);
  const registration = await waitUntil(() => daemon.findRequests(/^POST \/api\/sessions$/)[0]);
  const { sessionId, sessionFile } = await pi.send({ type: "get_state" });
  expect(JSON.parse(String(registration.body))).toEqual({
    harness: "pi",
    harness_session_id: sessionId,
    cwd: project.root,
    pid: pi.child.pid,
    parent_pid: process.pid,
    transcript_path: sessionFile,
    repo: "project",
    branch: "feature/cart",
  });
  expect(registration.headers).toMatchObject({
    authorization: `Bearer ${daemonToken}`,
    "x-clax-channel": "agent",
    "x-clax-via": "pi",
    "x-clax-git": expect.any(String),
  });
  await waitUntil(() => findOpenRequests(/tier=inject/)[0]);

  const list = callOnDemand("clax_list", { scope: "all", limit: 1 });
  await runSteps(list, call("bash", { command: `echo '"'$CLAX_CHANNEL'"' > channel; echo {}` }));
  expect(project.read("channel")).toBe('"agent"\n');
  const record = decodeHeader(daemon.findRequests(/GET \/api\/artifacts$/)[0].headers["x-clax-call"]);
  // The digest of {"limit":1,"scope":"all"}.
  expect(record).toMatchObject({
    tool: "list",
    harness_tool: "clax_list",
    args_sha256: "sha256:71b1fcfb6a1dc0251da74667fb44222bbed2847b890956d0e633b90e3c5f4e1c",
  });
  const getPostedRoutes = () => daemon.findRequests(/^POST \/api\/sessions\/S1/).map(({ url }) => url.split("/S1/")[1]);
  await expect.poll(() => getPostedRoutes().sort()).toEqual(["terminal", "tool-calls", "working/end"]);
  expect(JSON.parse(String(daemon.findRequests(/tool-calls/)[0].body))).toMatchObject({ ...record, outcome: "ok" });

  const createUnknownSessionResponse = () => createErrorResponse(400, "unknown_session");
  const dropConnection = ({ response }) => response.destroy() && "pending";
  failures.push(
    createUnknownSessionResponse,
    undefined,
    () => createErrorResponse(401, "unauthorized"),
    undefined,
    createUnknownSessionResponse,
    createUnknownSessionResponse,
    dropConnection,
  );
  const [afterEnd, afterRestart, twice, lost] = await runSteps(list, list, list, list);
  expect([afterEnd.artifacts, afterRestart.artifacts, twice.error.code]).toEqual([[], [], "unknown_session"]);
  expect(lost.error).toMatchObject({
    code: "daemon_unreachable",
    log: join(getClaxHome(project), "logs", "daemon.log"),
  });
  expect(
    daemon
      .findRequests(/GET \/api\/artifacts$/)
      .map(getSessionId)
      .join(" "),
  ).toBe("S1 S1 S2 S2 S3 S3 S4 S4");

  // The user is notified of a comment that is still pending when the session ends.
  queueSteps(() => {
    const feedback = [{ comment_id: "C1", url: "http://localhost/a/page" }];
    sendResponse(findOpenRequests(/tier=inject/)[0].response, { body: { feedback, text: "[clax] too late" } });
    return new Promise(() => {});
  });
  await pi.send({ type: "prompt", message: "Think." });
  await waitUntil(() => findOpenRequests(/S4\/feedback\?tier=inject/)[0]);
  await pi.close();
  expect(pi.notices).toContain(
    "The session ended before the agent saw new comments on http://localhost/a/page. Resume the session to deliver them.",
  );
});

test("an abort cancels each of the 43 tools, and its request", async () => {
  const tools = JSON.parse(readFileSync(resolveRepositoryPath("manifest/clax.json"), "utf8")).capabilities.filter(
    ({ kind }) => kind === "tool",
  );
  const values = { url_or_id: artifactId, thread_id: threadId, queue: threadId, report_id: threadId, scope: "read" };
  const write = { op: "delete", collection: "a", doc_id: "b", if_version: 1 };
  const extraArguments = {
    publish: { title: "A", html: "a" },
    draft: { html: "a" },
    tag: { add: ["a"] },
    status: { name: "a" },
    ask: { question_id: threadId },
    "asset-upload": { file_path: "a.txt" },
    "connect-instance": { request_id: threadId },
    "queue-request": { request_id: threadId },
    "db-set": { data: {} },
    "db-update": { data: {} },
    "db-batch": { writes: [write] },
  };
  const calls = tools.map(({ id, name, parameters }) => {
    const required = (parameters.required ?? []).map((field) => [field, values[field] ?? "a"]);
    return call(name, { ...Object.fromEntries(required), ...extraArguments[id] });
  });
  const files = { "a.txt": "a", ".cratis/ai.json": { capabilities: { clax: { exposure: "direct" } } } };
  const { project, findOpenRequests } = await createProjectWithDaemon({ files }, ({ headers }) =>
    headers["x-clax-call"] ? "pending" : undefined,
  );
  const { pi, queueSteps } = await startAgent(project);
  const getPendingRequests = () => findOpenRequests().filter(({ headers }) => headers["x-clax-call"]);
  const getFinishedCalls = () => pi.events.filter(({ type }) => type === "tool_execution_end");

  queueSteps(calls);
  await pi.send({ type: "prompt", message: "Work." });
  await waitUntil(() => getPendingRequests().length + getFinishedCalls().length === 43);
  await pi.send({ type: "abort" });
  await waitUntil(() => pi.results.length === 43 && getPendingRequests().length === 1);
  // Aborting a feedback poll could lose a comment that is in transit.
  expect(getPendingRequests()[0].url).toMatch(/tier=wait&wait=5$/);
  expect(pi.results.filter(({ text }) => !text.includes('"code": "cancelled"'))).toEqual([]);
});

test.skipIf(isClaxUnsupported)("Pi neither waits for a Clax that hangs at startup, nor leaves it running", async () => {
  const binary = createFakeBinary({ serve: "setInterval(() => {}, 1000);" });
  const { pi } = await startAgent(createClaxProject({ env: { CLAX_BIN: binary.path } }));
  const { pid } = await waitUntil(() => binary.readRuns().find(({ commandLine }) => commandLine === "serve --json"));
  await pi.prompt();
  expect(listDescendants(pi.child.pid)).toEqual([pid]);
  expect(await pi.close()).toBe(0);
  await expectExited(pid);
  expect(getErrors(pi)).toEqual([]);
});

test("the repository and branch are read from files, in a worktree and a submodule too", () => {
  const root = createTemporaryDirectory();
  const files = {
    "shop/.git/HEAD": "0123456789012345678901234567890123456789\n",
    "shop/.git/worktrees/fix/HEAD": "ref: refs/heads/fix/cart\r\n",
    "shop/.git/worktrees/fix/commondir": "../..\n",
    "fix/.git": "gitdir: ../shop/.git/worktrees/fix\n",
    "shop/.git/modules/lib/HEAD": "ref: refs/heads/main\n",
    "shop/lib/.git": "gitdir: ../.git/modules/lib\n",
    "broken/.git": "gitdir: nowhere\n",
  };
  for (const [path, content] of Object.entries(files)) writeFixture(join(root, path), content);
  const found = ["shop/src", "fix", "shop/lib", "broken", "."].map((directory) =>
    findRepository(join(root, directory)),
  );
  expect(found.map((repository) => repository && [repository.repo, repository.branch])).toEqual([
    ["shop", undefined],
    ["shop", "fix/cart"],
    ["lib", "main"],
    ["broken", undefined],
    undefined,
  ]);
});
