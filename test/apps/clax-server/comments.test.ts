import { readFile } from "node:fs/promises";
import { afterAll, describe, expect, test } from "vitest";
import { waitUntil } from "../../support/wait.ts";
import { createFormData, createPublishBody, getIdFromPath, pngBytes, startServer } from "./support.ts";

const server = await startServer();
const { user, postComment } = server;
afterAll(server.remove);

const getBodies = ({ feedback }) => feedback.map(({ body }) => body);
const getFeedbackState = async (thread) => (await user.get(thread)).thread.feedback_state;

async function createAgentWithPage() {
  const agent = await server.registerAgent();
  return { agent, page: await agent.publishPage() };
}

async function registerWatcher(page) {
  const agent = await server.registerAgent();
  await agent.sessionApi.put(`/watches/${getIdFromPath(page)}`, {});
  return agent;
}

test("the full workflow: comment, send, deliver, publish, reply, resolve", async () => {
  const { agent, page } = await createAgentWithPage();
  const events = await user.openStream("GET", "/events");
  let stream = "";
  events.on("data", (chunk) => (stream += chunk));
  const anchor = JSON.stringify({ kind: "range", selector: "h1", quote: "Hello\n «you»" });
  const thread = await postComment(page, "Bigger,\nplease", { anchor, clip: new File([pngBytes], "clip.png") });
  expect(await agent.post(`${thread}/comments`, { body: "Too soon", author_kind: "agent" })).toMatchObject({
    status: 200,
    guidance: expect.any(String),
  });

  const pendingPoll = agent.pollFeedback("tier=inject&wait=50");
  await user.post(`${thread}/send`);
  const { feedback, text, where_to_ask } = await pendingPoll;
  expect(await readFile(feedback[0].clip_path)).toEqual(pngBytes);
  expect(text.split("\n").slice(0, 5)).toEqual([
    "[clax] 1 comment sent to you:",
    `[clax] Comment on "A page" (http://localhost:${server.port}/a/${getIdFromPath(page)}), thread ${getIdFromPath(thread)}`,
    'Anchored on: h1  «Hello "you"»  (v1)',
    `Clip: ${feedback[0].clip_path}`,
    `${feedback[0].author}: "Bigger,\\nplease"`,
  ]);
  expect(where_to_ask).toMatchObject({
    surface: "clax",
    confidence: "clear",
    where: { thread_id: getIdFromPath(thread) },
  });
  expect(await getFeedbackState(thread)).toMatchObject({ state: "delivered", tier: "inject" });
  expect((await user.get(`${page}/working`)).working).toMatchObject([
    { name: agent.session.name, thread_ids: [getIdFromPath(thread)] },
  ]);

  expect((await agent.post(`${page}/versions`, createPublishBody({ if_version: 1 }))).version.addresses).toEqual([
    getIdFromPath(thread),
  ]);
  expect((await user.get(`${page}/working`)).working).toEqual([]);
  const reply = await agent.post(`${thread}/comments`, { body: "Done", author_kind: "agent" });
  expect(reply.comment.author_name).toBe(`${agent.session.name} (agent, via pi)`);
  const resolved = await agent.post(`${thread}/resolve`, { as: "agent" });
  expect(resolved.thread).toMatchObject({
    status: "resolved",
    resolved_by: "agent:pi",
    addressed_in: [2],
    feedback_state: { state: "acknowledged" },
  });

  await user.post(`${thread}/comments`, { body: "One more thing" });
  expect(getBodies(await agent.pollFeedback())).toEqual(["One more thing"]);
  await waitUntil(() =>
    stream.includes(`event: version\ndata: {"type":"version","artifact_id":"${getIdFromPath(page)}","n":2}`),
  );
  expect(stream).toMatch(/^event: ready\n.*event: thread\n.*event: working\n/s);
  events.destroy();
  await waitUntil(async () => (await agent.sessionApi.get("/where-to-ask")).where_to_ask.surface === "terminal");
});

describe("tiers", () => {
  test.each([
    ["piggyback", "acknowledged", true],
    ["wait", "acknowledged", true],
    ["prompt_hook", "delivered", true],
    ["inject", "delivered", false],
    ["stop_hook", "delivered", false],
    ["queue", "delivered", false],
  ])("tier %s sets the state to %s; delivers without an armed watch: %s", async (tier, state, deliversUnarmed) => {
    const { agent, page } = await createAgentWithPage();
    await agent.sessionApi.delete(`/watches/${getIdFromPath(page)}`);
    const thread = await postComment(page, "@agent hi");
    const before = getBodies(await agent.pollFeedback(`tier=${tier}`));
    await agent.sessionApi.put(`/watches/${getIdFromPath(page)}`, { replies_armed: true });
    expect([before, getBodies(await agent.pollFeedback(`tier=${tier}`))]).toEqual(
      deliversUnarmed ? [["@agent hi"], []] : [[], ["@agent hi"]],
    );
    expect(await getFeedbackState(thread)).toMatchObject({ state, tier });
  });

  test("an unacknowledged comment is resent after 120 s, three times, by the tiers that allow resends", async () => {
    const { agent, page } = await createAgentWithPage();
    const thread = await postComment(page, "@agent hi");
    await agent.pollFeedback("tier=inject");
    await server.advanceClock(60);
    expect((await agent.pollFeedback("tier=stop_hook")).feedback).toEqual([]);
    for (const resends of [1, 2, 3]) {
      await server.advanceClock(121);
      for (const query of ["tier=inject", "tier=wait", "tier=stop_hook&resends=false"])
        expect((await agent.pollFeedback(query)).feedback).toEqual([]);
      expect(await agent.pollFeedback("tier=stop_hook")).toMatchObject({
        feedback: [{ resent: true }],
        text: expect.stringContaining("(resent)"),
      });
      expect(await getFeedbackState(thread)).toMatchObject({ resends, exhausted: resends === 3 });
    }
    await server.advanceClock(121);
    expect((await agent.pollFeedback()).feedback).toEqual([]);
  });

  test("acknowledging stops the resend", async () => {
    const { agent, page } = await createAgentWithPage();
    await postComment(page, "@agent read");
    await postComment(page, "@agent unread");
    const { feedback } = await agent.pollFeedback("tier=inject");
    expect(await agent.sessionApi.post("/feedback/ack", { comment_ids: [feedback[0].comment_id] })).toMatchObject({
      acknowledged: 1,
    });
    expect((await agent.sessionApi.post("/feedback/ack", {})).code).toBe("invalid_json");
    await server.advanceClock(121);
    expect(getBodies(await agent.pollFeedback())).toEqual(["@agent unread"]);
    expect((await agent.pollFeedback("tier=shout")).code).toBe("invalid_tier");
  });

  test("a wait poll preempts inject polls, and an aborted one consumes no feedback", async () => {
    const { agent, page } = await createAgentWithPage();
    const inject = agent.pollFeedback("tier=inject&wait=600");
    const controller = new AbortController();
    const wait = agent.pollFeedback("tier=wait&wait=600", { signal: controller.signal }).catch(() => "aborted");
    expect((await inject).feedback).toEqual([]);
    controller.abort();
    expect(await wait).toBe("aborted");
    // An inject poll blocks again only after the server has detected the aborted wait poll.
    await waitUntil(async () => (await agent.pollFeedback("tier=inject&wait=1")).waited_s >= 1);
    await postComment(page, "@agent hi");
    expect(getBodies(await agent.pollFeedback("tier=inject"))).toEqual(["@agent hi"]);
  });

  test("a wait may be limited to one page", async () => {
    const { agent, page } = await createAgentWithPage();
    await postComment(await agent.publishPage(), "@agent elsewhere");
    await postComment(page, "@agent here");
    expect(getBodies(await agent.pollFeedback(`artifact=${getIdFromPath(page)}`))).toEqual(["@agent here"]);
  });
});

describe("several agents", () => {
  test("twenty sessions that watch one page get each of sixty comments exactly once between them", async () => {
    const { agent, page } = await createAgentWithPage();
    const agents = [agent, ...(await Promise.all(Array.from({ length: 19 }, () => registerWatcher(page))))];
    const sent = Array.from({ length: 60 }, (_, n) => `@agent ${n}`);
    const received = [];
    const pollLoops = agents.map(async ({ pollFeedback }) => {
      for (
        let response = await pollFeedback("tier=inject&wait=600");
        response.status === 200;
        response = await pollFeedback("tier=inject&wait=600")
      )
        received.push(...getBodies(response));
    });
    await Promise.all(sent.map((body) => postComment(page, body)));
    await waitUntil(() => received.length >= sent.length);
    for (const { sessionApi } of agents) await sessionApi.patch("", { ended: true });
    await Promise.all(pollLoops);
    expect(received.sort()).toEqual(sent.sort());
  });

  test("the first agent to receive a thread owns it until a handoff", async () => {
    const { agent, page } = await createAgentWithPage();
    const other = await registerWatcher(page);
    const thread = await postComment(page, "@agent first");
    await agent.pollFeedback();
    await user.post(`${thread}/send`);
    await user.post(`${thread}/comments`, { body: "second" });
    expect((await other.pollFeedback()).feedback).toEqual([]);
    expect((await other.post(`${thread}/resolve`, { as: "agent" })).error).toMatchObject({
      code: "thread_taken",
      taken_by: { name: agent.session.name },
    });
    expect((await other.get(thread)).thread).toMatchObject({ status: "open", taken_by: { name: agent.session.name } });

    const handoff = `/threads/${getIdFromPath(thread)}/handoff`;
    expect((await agent.sessionApi.post(handoff, { to: "nobody" })).code).toBe("unknown_agent");
    await agent.sessionApi.post(handoff, { to: other.session.name });
    expect(getBodies(await other.pollFeedback())).toEqual(["@agent first", "second"]);
    expect((await agent.pollFeedback()).feedback).toEqual([]);
    expect((await other.sessionApi.post(handoff, {})).thread.owner).toBeUndefined();
  });

  test("a mention by name reaches an agent that was not watching, and only it", async () => {
    const { agent, page } = await createAgentWithPage();
    const nonWatcher = await server.registerAgent();
    await postComment(page, `Over to you, @${nonWatcher.session.name}.`);
    expect((await nonWatcher.pollFeedback("tier=inject")).feedback).toHaveLength(1);
    expect((await agent.pollFeedback()).feedback).toEqual([]);
  });

  test("an undelivered comment survives the end of its session", async () => {
    const { agent, page } = await createAgentWithPage();
    const thread = await postComment(page, "@agent before");
    await agent.sessionApi.patch("", { ended: true });
    await user.post(`${thread}/comments`, { body: "after" });
    expect(await getFeedbackState(thread)).toMatchObject({ state: "agent_ended" });
    expect(getBodies(await (await registerWatcher(page)).pollFeedback("tier=inject"))).toEqual([
      "@agent before",
      "after",
    ]);
  });
});

test("resolving suspends undelivered comments, and a new comment resumes their delivery", async () => {
  const { agent, page } = await createAgentWithPage();
  const thread = await postComment(page, "@agent one");
  await user.post(`${thread}/resolve`);
  expect((await agent.pollFeedback()).feedback).toEqual([]);
  expect((await user.post(`${thread}/send`)).code).toBe("thread_resolved");
  await user.post(`${thread}/comments`, { body: "two" });
  expect(getBodies(await agent.pollFeedback())).toEqual(["@agent one", "two"]);

  await user.delete(await postComment(page, "@agent deleted"));
  await postComment(page, "@agent with its page");
  await agent.delete(page);
  expect(await agent.pollFeedback()).toMatchObject({ feedback: [], text: null });
});

test("a batch is sent atomically, with one note", async () => {
  const { agent, page } = await createAgentWithPage();
  const [a, b, closed] = [await postComment(page, "a"), await postComment(page, "b"), await postComment(page, "c")];
  await user.post(`${closed}/resolve`);
  const sendThreads = (threads) =>
    user.post(`${page}/threads:send`, { thread_ids: threads.map(getIdFromPath), note: "Together" });
  expect((await sendThreads([a, closed])).code).toBe("thread_resolved");
  expect((await agent.pollFeedback()).feedback).toEqual([]);
  expect(await sendThreads([a, b])).toMatchObject({
    batch: { size: 2 },
    sent: [getIdFromPath(a), getIdFromPath(b)],
    unchanged: [],
  });
  expect((await sendThreads([a, b])).code).toBe("nothing_to_send");
  expect((await agent.pollFeedback()).text.match(/Note: "Together"/g)).toHaveLength(1);
});

test("threads are paged oldest first", async () => {
  const { agent, page } = await createAgentWithPage();
  const ids = [await postComment(page, "a"), await postComment(page, "b"), await postComment(page, "c")].map(
    getIdFromPath,
  );
  await user.post(`${page}/threads/${ids[1]}/resolve`);
  const listThreadIds = async (query) => {
    const { threads, next_cursor } = await agent.get(`${page}/threads?${query}`);
    return [threads.map(({ id }) => id), next_cursor];
  };
  expect(await listThreadIds("")).toEqual([[ids[0], ids[2]], null]);
  expect(await listThreadIds("include_resolved=true&limit=2")).toEqual([[ids[0], ids[1]], ids[1]]);
  expect(await listThreadIds(`include_resolved=true&limit=2&cursor=${ids[1]}`)).toEqual([[ids[2]], null]);
  expect((await agent.get(`${page}/threads?cursor=x`)).code).toBe("invalid_cursor");
  expect((await agent.get(`${await agent.publishPage()}/threads/${ids[0]}`)).status).toBe(404);
});

test("an invalid comment is rejected, but an invalid clip is only discarded", async () => {
  const { page } = await createAgentWithPage();
  const postThread = (fields) =>
    user.post(`${page}/threads`, createFormData({ anchor: '{"kind":"artifact"}', version: "1", body: "x", ...fields }));
  const anchors = [
    "{",
    '{"kind":"element"}',
    '{"kind":"area","selector":"p"}',
    '{"kind":"artifact","selector":"p"}',
    '{"kind":"element","selector":"p","file":"no.html"}',
    '{"kind":"element","selector":"p\\n"}',
  ];
  for (const anchor of anchors) expect((await postThread({ anchor })).code).toBe("invalid_anchor");
  for (const body of [" ", "x".repeat(10_001)]) expect((await postThread({ body })).code).toBe("invalid_comment");
  expect((await postThread({ version: "2" })).code).toBe("unknown_version");
  for (const clip of ["<svg/>", Buffer.concat([pngBytes, Buffer.alloc(5 * 1024 * 1024)])]) {
    expect(await postThread({ clip: new File([clip], "c.png") })).toMatchObject({
      status: 201,
      clip_error: expect.any(String),
      thread: { has_clip: false },
    });
  }
});

test("an edit replaces an undelivered comment, and only the user's own comments can be edited", async () => {
  const agent = await server.registerAgent();
  const thread = await server.postComment(await agent.publishPage(), "@agent biger");
  const [{ id }] = (await server.user.get(thread)).thread.comments;

  expect((await agent.patch(`${thread}/comments/${id}`, { body: "Smaller" })).status).toBe(403);
  await server.user.patch(`${thread}/comments/${id}`, { body: "Bigger" });
  expect((await agent.pollFeedback()).feedback).toMatchObject([{ body: "Bigger" }]);
  const { comment } = await agent.post(`${thread}/comments`, { body: "Done", author_kind: "agent" });
  expect((await server.user.patch(`${thread}/comments/${comment.id}`, { body: "Not done" })).status).toBe(404);
});
