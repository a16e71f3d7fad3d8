import { spawnSync } from "node:child_process";
import { afterAll, expect, test } from "vitest";
import { redactText } from "../../../apps/clax-server/queues/redaction.ts";
import { createFormData, createPublishBody, getIdFromPath, startServer } from "./support.ts";

const server = await startServer();
const { cli, user, registerAgent, postComment, advanceClock } = server;
afterAll(server.remove);

const exitedPid = spawnSync(process.execPath, ["--version"]).pid;
const deferredPoll = "tier=wait&wait=0&ack=false";
const questions = [{ question: "When?", header: "Date" }];

test("a comment that was polled with ack=false is delivered again after the session ends, unless acknowledged", async () => {
  const agent = await registerAgent();
  const page = await agent.publishPage();
  const storedThread = await postComment(page, "@agent stored");
  await postComment(page, "@agent in transit");
  const { feedback } = await agent.pollFeedback(deferredPoll);
  await agent.sessionApi.post("/feedback/ack", { comment_ids: [feedback[0].comment_id] });

  await advanceClock(60);
  const { version } = await agent.post(`${page}/versions`, createPublishBody({ if_version: 1 }));
  expect(version.addresses).toEqual([getIdFromPath(storedThread)]);
  await advanceClock(61);
  expect((await agent.pollFeedback("tier=piggyback&ack=false")).feedback).toMatchObject([
    { body: "@agent in transit", resent: true },
  ]);

  await agent.sessionApi.patch("", { ended: true });
  const next = await registerAgent();
  await next.sessionApi.put(`/watches/${getIdFromPath(page)}`, {});
  expect((await next.pollFeedback()).feedback).toMatchObject([{ body: "@agent in transit", resent: false }]);
});

test("a dead process's session ends within 5 s, and an answer shows as undelivered until the session resumes", async () => {
  const identity = { harness_session_id: "crashed" };
  const agent = await registerAgent({ ...identity, pid: exitedPid });
  const page = await agent.publishPage();
  const thread = await postComment(page, "@agent mine");
  await agent.pollFeedback();
  const { question } = await agent.sessionApi.post("/questions", { questions });
  const answers = [{ selected: [], text: "May" }];
  expect((await user.post(`/questions/${question.id}/answer`, { answers })).question.delivery).toBe("pending");
  const getDelivery = async () => (await user.get("/questions?status=closed")).questions[0].delivery;

  await advanceClock(2);
  const other = await registerAgent();
  expect((await other.post(`${thread}/comments`, { body: "Done.", author_kind: "agent" })).status).toBe(201);
  expect(await getDelivery()).toBe("agent_ended");

  const resumed = await registerAgent(identity);
  expect((await resumed.pollFeedback(deferredPoll)).answers).toMatchObject([{ answers }]);
  expect(await getDelivery()).toBe("pending");
  await resumed.sessionApi.post("/feedback/ack", { question_ids: [question.id] });
  expect(await getDelivery()).toBe("delivered");
});

test("an answer that a question poll took with ack=false is delivered after a crash, and a resume alone starts no turn", async () => {
  const identity = { harness_session_id: "crashed while asking" };
  const agent = await registerAgent({ ...identity, pid: exitedPid });
  await agent.publishPage();
  const { question } = await agent.sessionApi.post("/questions", { questions });
  const answers = [{ selected: [], text: "June" }];
  await user.post(`/questions/${question.id}/answer`, { answers });
  expect((await agent.sessionApi.get(`/questions/${question.id}?wait=0&ack=false`)).question.delivery).toBe("pending");
  expect((await agent.pollFeedback(deferredPoll)).answers).toEqual([]);

  const resumed = await registerAgent(identity);
  expect((await resumed.pollFeedback("tier=inject")).answers).toMatchObject([{ answers }]);

  const idleIdentity = { harness_session_id: "crashed while idle" };
  await (await registerAgent({ ...idleIdentity, pid: exitedPid })).publishPage();
  await advanceClock(2);
  const idle = await registerAgent(idleIdentity);
  expect((await idle.pollFeedback("tier=inject")).text).toBeNull();
  expect((await idle.pollFeedback("tier=piggyback")).text).toContain("watches are restored");
});

test("a renewal keeps a draft and its working mark", async () => {
  const agent = await registerAgent();
  const page = await agent.publishPage();
  await agent.sessionApi.put(`/drafts/${getIdFromPath(page)}`, { files: { "index.html": { content: "Soon" } } });
  const countActivities = async () =>
    (await user.get(`${page}/drafts`)).drafts.length + (await user.get(`${page}/working`)).working.length;
  await advanceClock(100);
  await agent.sessionApi.post("/working/renew", {});
  await advanceClock(100);
  expect(await countActivities()).toBe(2);
  await advanceClock(21);
  expect(await countActivities()).toBe(0);
});

test("secrets in a report's context and diagnostics are redacted", async () => {
  const { queue } = await user.post("/queues", { name: "Bugs" });
  const release = { commit: "0123456789abcdef0123456789abcdef01234567" };
  const context = { release, environment: { url: "https://shop.example/cart?id=7" }, app: { apiKey: "hunter2" } };
  const line = { at: "2027-01-01T00:00:00Z", level: "error", kind: "console", text: "401 password=hunter2" };
  const fields = { title: "Cart", body: "Empty", context: JSON.stringify(context), diagnostics: JSON.stringify(line) };
  const { report } = await user.post(`/queues/${queue.id}/reports`, createFormData(fields));
  const route = `/queues/${queue.id}/reports/${report.id}`;
  expect((await cli.get(route)).report.context).toEqual({
    release,
    environment: { url: "https://shop.example/cart?id=‹redacted›" },
    app: { apiKey: "‹redacted›" },
  });
  expect((await cli.get(`${route}/diagnostics?capture=0`)).lines[0].text).toBe("401 password=‹redacted›");
});

test.each([
  ["Authorization: Bearer abc.def-1234", "Authorization: Bearer #"],
  ["postgres://admin:pw@db/shop", "postgres://#@db/shop"],
  ['{"access_token":"a b"} cxq_abcdefgh12 eyJhbGciOiJ9.e30.x', '{"access_token":#} # #'],
  [`zoe@shop.example ${"a1".repeat(16)}`, "# #"],
  ["TypeError at /assets/cart-item.js:12:5, react@19.1.0", "TypeError at /assets/cart-item.js:12:5, react@19.1.0"],
])("redactText(%j)", (text, expected) => expect(redactText(text)).toBe(expected.replaceAll("#", "‹redacted›")));

test("an untitled page follows its <title> until it is given one", async () => {
  const page = await (await registerAgent()).publishPage({ title: undefined, html: "<p>" });
  const titles = [(await cli.get(page)).artifact.title];
  const versions = [{ html: "<title>A</title>" }, { html: "<p>" }, { title: "Own" }, { html: "<title>B</title>" }];
  for (const [index, fields] of versions.entries()) {
    const body = createPublishBody({ title: undefined, ...fields, if_version: index + 1 });
    titles.push((await cli.post(`${page}/versions`, body)).artifact.title);
  }
  titles.push((await cli.patch(page, { title: "" })).artifact.title);
  expect(titles).toEqual(["Untitled", "A", "A", "Own", "Own", "B"]);
});

test("a contract is written to clax.json, and one that is not served is rejected", async () => {
  const page = await (await registerAgent()).publishPage({ contract: "claude@0.3" });
  await cli.post(`${page}/versions`, createPublishBody({ capabilities: { db: {} }, if_version: 1 }));
  expect(await cli.get(`${page}/versions/2/files/clax.json`)).toMatchObject({
    contract: "claude@0.3",
    capabilities: { db: {} },
  });
  const files = { "clax.json": { content: "{}" } };
  expect(await cli.post("/artifacts", createPublishBody({ files, capabilities: { db: {} } }))).toMatchObject({
    artifact: { capabilities: expect.not.objectContaining({ db: {} }) },
    warnings: [expect.stringContaining("ignored")],
  });
  const publishWith = async (contract) => (await cli.post("/artifacts", createPublishBody({ contract }))).code;
  expect([await publishWith("clax@9.0"), await publishWith("1")]).toEqual(["contract_unsupported", "invalid_manifest"]);
});

test("/api/resolve distinguishes the server's own pages from others", async () => {
  const id = "7q3k9mzx2b4d";
  const resolveUrl = (url) => cli.get(`/resolve?url=${encodeURIComponent(url)}`);
  const local = { kind: "local", artifact_id: id, version: 2 };
  expect(await resolveUrl(`http://localhost:${server.port}/a/${id}/v/2?x`)).toMatchObject(local);
  expect(await resolveUrl(`http://${id}.localhost:${server.port}/_clax/v/2/`)).toMatchObject(local);
  expect((await resolveUrl(`http://localhost:1/a/${id}`)).kind).toBe("page");
  expect((await resolveUrl("nothing")).status).toBe(400);
});
