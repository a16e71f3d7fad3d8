// Runs against the embedded server, or against a Clax daemon in a temporary home if CLAX_BIN is set. It therefore
// asserts only behaviour that Clax documents.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import { expect, onTestFinished, test } from "vitest";
import { createBrowserHeaders, createHttpClient } from "../../apps/clax-server/support.ts";
import { callOnDemand } from "../../support/on-demand.ts";
import { waitUntil } from "../../support/wait.ts";
import { claxBinary, daemonEnvironment } from "./real-daemon.ts";
import {
  clipField,
  countMessages,
  createClaxProject,
  createEmbeddedUser,
  createUserClient,
  getClaxHome,
  getErrors,
  pageHtml,
  pngBytes,
  startAgent,
  waitForTurn,
} from "./support.ts";

/** Clax 0.15 adds clax.json to every version. */
const pageFiles = expect.arrayContaining(["index.html", "logo.png"]);

const menuHtml = '<meta charset="windows-1252"><title>Café</title><script src="https://cdn.example/a.js"></script>';

async function startWithPage() {
  const project = createClaxProject({
    files: { "logo.png": pngBytes, "menu.html": Buffer.from(menuHtml, "latin1") },
    env: claxBinary ? daemonEnvironment : {},
  });
  if (claxBinary) onTestFinished(async () => void (await project.exec([claxBinary, "stop"])));
  const user = claxBinary ? createUserClient(join(getClaxHome(project), "daemon.json")) : createEmbeddedUser(project);
  const agent = await startAgent(project);
  const files = { "logo.png": { path: "logo.png" } };
  const [published] = await agent.runSteps(call("clax_publish", { html: pageHtml, files }));
  expect(published).toMatchObject({ version: 1, title: "Launch plan", files: pageFiles });
  return { ...agent, project, user, page: published.artifact_id, url: published.url };
}

const server = claxBinary ? "a real Clax" : "the embedded server";

test(`a page is published, commented on, revised and edited concurrently, on ${server}`, async () => {
  const { pi, runSteps, queueSteps, project, user, page, url } = await startWithPage();
  const thread = await user.createThread(page, "@agent add a date", clipField);
  expect((await waitForTurn(pi, "add a date")).messages.at(-1).images).toBe(1);

  const threadArguments = { url_or_id: url, thread_id: thread };
  const [read, working, revised, replied, resolved, status] = await runSteps(
    call("clax_comments_read", { url_or_id: url }),
    callOnDemand("clax_working", { url_or_id: page, thread_ids: [thread] }),
    call("clax_publish", { url, html: `${pageHtml}<p>1 May`, addresses: [thread] }),
    call("clax_comments_reply", { ...threadArguments, text: "Added." }),
    call("clax_comments_resolve", threadArguments),
    callOnDemand("clax_status"),
  );
  expect(read).toMatchObject({
    images: 1,
    threads: [{ thread_id: thread, comments: [{ body: "@agent add a date" }] }],
  });
  expect(working).toMatchObject({ working: true, thread_ids: [thread] });
  expect(revised).toMatchObject({ version: 2, addressed: [thread], files: pageFiles });
  expect([replied.replied, resolved.status]).toEqual([true, "resolved"]);
  expect(status).toMatchObject({ watches: [{ artifact_id: page, replies_armed: true }] });
  expect(Boolean(status.embedded)).toBe(!claxBinary);

  // A concurrent edit causes a conflict until the model reads it, also in a resumed session.
  const publishConcurrentEdit = (if_version) =>
    user
      .createApi()
      .post(`/artifacts/${page}/versions`, { if_version, files: { "index.html": { content: "Theirs" } } });
  const update = call("clax_publish", { id: page, html: "Mine" });
  await publishConcurrentEdit(2);
  const [conflict, concurrentVersion] = await runSteps(update, callOnDemand("clax_read", { url_or_id: page }));
  expect(conflict).toMatchObject({ isError: true, error: { code: "conflict", current_version: { n: 3 } } });
  expect(concurrentVersion).toMatchObject({ version: 3, content: "Theirs" });
  const { sessionFile } = await pi.send({ type: "get_state" });
  await pi.send({ type: "new_session" });
  expect((await user.createApi().get(`/sessions/${status.session.id}`)).session.ended_at).toEqual(expect.any(String));
  await pi.send({ type: "switch_session", sessionPath: sessionFile });
  expect(await runSteps(update)).toMatchObject([{ version: 4 }]);
  await publishConcurrentEdit(4);
  await pi.send({ type: "switch_session", sessionPath: sessionFile });
  expect(await runSteps(update)).toMatchObject([{ error: { code: "conflict" } }]);

  expect(JSON.stringify([pi.events, pi.requests])).not.toContain(user.readAddress().token);
  expect(getErrors(pi)).toEqual([]);

  // Pi is killed during a model request, after it has received a comment. The resumed session gets the comment once.
  let unseenThread: string;
  queueSteps(async () => {
    unseenThread = await user.createThread(page, "@agent before the crash");
    await waitUntil(async () => (await user.getThread(page, unseenThread)).feedback_state.state === "delivered");
    if (claxBinary) await waitUntil(() => readFileSync(sessionFile, "utf8").includes("before the crash"));
    pi.child.kill("SIGKILL");
    return "Done.";
  });
  await pi.send({ type: "prompt", message: "Go on." });
  await waitUntil(() => pi.child.signalCode);
  const { pi: resumed } = await startAgent(project, { args: ["--session", sessionFile] });
  await waitForTurn(resumed, "before the crash");
  expect([countMessages(resumed, "before the crash"), getErrors(resumed)]).toEqual([1, []]);
});

test(`pages, documents and questions are stored, on ${server}`, async () => {
  const { runSteps, project, user, page } = await startWithPage();
  await user.createApi().post("/tags", { name: "plans" });
  const callOnPage = (tool, args = {}) => callOnDemand(`clax_${tool}`, { url_or_id: page, ...args });
  const task = { collection: "tasks", doc_id: "a" };
  const [, , listed, fork, uploaded, draft, , , updated, stale, found, asked] = await runSteps(
    callOnPage("pin"),
    callOnPage("tag", { add: ["plans"] }),
    callOnDemand("clax_list", { scope: "mine" }),
    callOnPage("fork"),
    callOnPage("asset_upload", { file_path: "logo.png" }),
    callOnPage("draft", { html: "Soon" }),
    call("clax_publish", { id: page, html: pageHtml, capabilities: { db: {} } }),
    callOnPage("db_set", { ...task, data: { title: "Ship", done: false } }),
    callOnPage("db_update", { ...task, data: { done: true }, if_version: 1 }),
    callOnPage("db_update", { ...task, data: { done: false }, if_version: 1 }),
    callOnPage("db_query", { collection: "tasks", query: { where: [["done", "==", true]] } }),
    callOnPage("ask", { questions: [{ question: "When?", header: "Date" }], in_terminal: true }),
  );
  expect(listed.artifacts).toMatchObject([{ id: page, pinned: true, tags: ["plans"] }]);
  expect(fork).toMatchObject({ version: 1, forked_from: { artifact_id: page } });
  expect(uploaded.assets).toMatchObject([{ content_type: "image/png", size: pngBytes.length }]);
  expect(draft).toMatchObject({ drafting: true, base_version: 1 });
  expect([updated.version, stale.error.code]).toEqual([2, "conflict"]);
  expect(found.docs).toMatchObject([{ data: { title: "Ship", done: true } }]);

  const [replaced, batch, document, documents, removed, unpinned, tags, opened, surface, draftEnd, firstPage] =
    await runSteps(
      callOnPage("db_str_replace", { ...task, field: "title", old_str: "Ship", new_str: "Sail", if_version: 2 }),
      callOnPage("db_batch", { writes: [{ op: "set", collection: "tasks", doc_id: "b", data: {} }] }),
      callOnPage("db_get", task),
      callOnPage("db_list", { collection: "tasks" }),
      callOnPage("db_delete", { ...task, if_version: 3 }),
      callOnPage("unpin"),
      callOnDemand("clax_tags"),
      callOnPage("open"),
      callOnDemand("clax_where_to_ask"),
      callOnPage("draft", { done: true }),
      callOnDemand("clax_list", { limit: 1 }),
    );
  expect([replaced.version, batch.results.length, documents.docs.length, removed.deleted]).toEqual([3, 1, 2, true]);
  expect(document.doc.data.title).toBe("Sail");
  expect([unpinned.pinned, tags.tags[0].name, opened.opened, draftEnd.drafting]).toEqual([
    false,
    "plans",
    false,
    false,
  ]);
  expect(JSON.stringify(surface)).toContain('"surface":"terminal"');

  // Comments that accumulated while nobody watched arrive in pages, each once.
  await runSteps(callOnPage("watch", { on: false }));
  const { artifact } = await user
    .createApi()
    .post("/artifacts", { title: "Backlog", files: { "index.html": { content: "a" } } });
  const backlog = [];
  for (let index = 0; index < 12; index++)
    backlog.push(await user.createThread(artifact.id, `@agent ${"word ".repeat(300)}`));
  const wait = call("clax_wait_for_feedback", { timeout_s: 1 });
  const [secondPage, watched, ...waits] = await runSteps(
    callOnDemand("clax_list", { limit: 1, cursor: firstPage.next_cursor }),
    callOnDemand("clax_watch", { url_or_id: artifact.id, replies: false }),
    wait,
    wait,
    wait,
  );
  expect([firstPage.total, secondPage.total, secondPage.next_cursor]).toEqual([2, 3, "2"]);
  expect(watched.feedback.length).toBeLessThan(6);
  expect(watched.more_feedback).toMatch(/^\d+ more comments/);
  expect([watched, ...waits].flatMap(({ feedback }) => feedback.map(({ thread_id }) => thread_id))).toEqual(backlog);

  const [handedOff, publicCopy, gitRemote, queues] = await runSteps(
    callOnDemand("clax_comments_handoff", { url_or_id: artifact.id, thread_id: backlog[0] }),
    callOnPage("publish_public", { timeout_s: 1 }),
    callOnPage("git_remote", { scope: "read" }),
    callOnDemand("clax_queue_list"),
  );
  expect([handedOff.isError, publicCopy.error.code, queues.queues]).toEqual([false, "no_remote", []]);
  expect(gitRemote.isError).toBe(true);

  const [withdrawn, deleted, missing] = await runSteps(
    callOnDemand("clax_ask", { question_id: asked.question_id, cancel: true }),
    callOnPage("delete"),
    callOnPage("read"),
  );
  expect([withdrawn.status, deleted.deleted, missing.error.code]).toEqual(["withdrawn", true, "not_found"]);
  if (claxBinary) return;

  // The client acknowledges an answer once its tool result is in the history.
  const findQuestion = async (status) => (await user.createApi().get(`/questions?status=${status}`)).questions[0];
  const asking = runSteps(callOnDemand("clax_ask", { questions: [{ question: "Where?", header: "Venue" }] }));
  const { id: questionId } = await waitUntil(() => findQuestion("open"));
  await user.createApi().post(`/questions/${questionId}/answer`, { answers: [{ selected: [], text: "Oslo" }] });
  expect(await asking).toMatchObject([{ reply: [{ text: "Oslo" }], question_id: questionId }]);
  await waitUntil(async () => (await findQuestion("closed")).delivery === "delivered");

  // Only the embedded server reports a page's problems.
  const [menu] = await runSteps(call("clax_publish", { file_path: "menu.html" }));
  expect(menu).toMatchObject({ title: "Café", warnings: [expect.stringContaining("https://cdn.example")] });
  expect(uploaded.assets[0].url).toBe(`/_clax/blob/${uploaded.assets[0].id}`);
  const problems = [{ kind: "error", text: "Chart is not defined" }];
  const { port } = user.readAddress();
  const browser = createHttpClient(port, createBrowserHeaders(join(getClaxHome(project), "embedded", "clax.db"), port));
  await browser.post(`/artifacts/${menu.artifact_id}/problems`, { version: 1, problems });
  const [menuSource, policyRequest] = await runSteps(
    callOnDemand("clax_read", { url_or_id: menu.url }),
    callOnDemand("clax_publish_public", { url_or_id: menu.url, content_security_policy: "unrestricted" }),
  );
  expect(menuSource).toMatchObject({ content: menuHtml, notes: [expect.stringContaining('"Chart is not defined"')] });
  expect(policyRequest).toMatchObject({ status: "approval_pending", url: menu.url, call_again: false });
});
