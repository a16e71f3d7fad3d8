import { afterAll, describe, expect, test } from "vitest";
import { createPublishBody, getIdFromPath, startServer } from "./support.ts";

const server = await startServer();
const { user, cli, postComment } = server;
afterAll(server.remove);

describe("sessions", () => {
  test("registering again returns the same session until it has ended", async () => {
    const registerSession = () => server.registerAgent({ harness_session_id: "same" });
    const first = await registerSession();
    expect((await registerSession()).session.id).toBe(first.session.id);
    expect((await first.sessionApi.patch("", {})).code).toBe("invalid_session_patch");
    await first.sessionApi.patch("", { ended: true });
    expect([
      (await first.pollFeedback()).code,
      (await first.get("/artifacts")).code,
      (await cli.get("/sessions/none")).code,
    ]).toEqual(["unknown_session", "unknown_session", "not_found"]);
    expect((await registerSession()).session.id).not.toBe(first.session.id);
    expect((await cli.post("/sessions", { harness: "other" })).code).toBe("invalid_args");
  });

  test("names come from the repository and branch, and are unique", async () => {
    const agents = [];
    for (const branch of ["main", "master", null, "feature/New Cart"])
      agents.push(await server.registerAgent({ repo: "Shop", branch }));
    expect(agents.map(({ session }) => session.name)).toEqual(["shop", "shop-pi", "shop-2", "shop-new-cart"]);
    const renameAgent = (name) => agents[0].sessionApi.patch("", { name });
    expect([
      (await renameAgent("shop-2")).code,
      (await renameAgent("agent")).code,
      (await renameAgent("a-")).code,
    ]).toEqual(["name_taken", "invalid_name", "invalid_name"]);
    expect((await renameAgent("till")).session).toMatchObject({ name: "till", name_source: "agent" });
  });

  test("an idle session ends after its process exits, and its watches are restored when it registers again", async () => {
    const running = await server.registerAgent();
    const exited = await server.registerAgent({ harness_session_id: "crashed", pid: null });
    const page = await exited.publishPage();
    await postComment(page, "@agent while you were out");
    await server.advanceClock(301);
    expect([(await running.pollFeedback()).status, (await exited.pollFeedback()).code]).toEqual([
      200,
      "unknown_session",
    ]);
    const resumed = await server.registerAgent({ harness_session_id: "crashed" });
    expect(await resumed.pollFeedback("tier=inject")).toMatchObject({
      feedback: [{ body: "@agent while you were out" }],
      notes: [expect.stringContaining("watches are restored")],
    });
    expect((await resumed.pollFeedback()).text).toBeNull();
  });
});

describe("working status and drafts", async () => {
  const agent = await server.registerAgent();
  const getWorkingStatus = async (page) => (await user.get(`${page}/working`)).working;

  test("a working status expires unless it is renewed", async () => {
    const page = await agent.publishPage();
    const { working, message_truncated } = await agent.sessionApi.put(`/working/${getIdFromPath(page)}`, {
      message: `a\n${"b".repeat(200)}`,
    });
    expect([working.message, message_truncated]).toEqual([`a ${"b".repeat(137)}…`, true]);
    await server.advanceClock(70);
    expect((await agent.sessionApi.post("/working/renew", {})).renewed).toBe(1);
    await server.advanceClock(70);
    expect(await getWorkingStatus(page)).toHaveLength(1);
    await server.advanceClock(70);
    expect(await getWorkingStatus(page)).toEqual([]);
  });

  test("background threads persist across a publish and a turn, and are not addressed by them", async () => {
    const page = await agent.publishPage();
    const [foregroundId, backgroundId] = [
      getIdFromPath(await postComment(page, "now")),
      getIdFromPath(await postComment(page, "later")),
    ];
    const workingPath = `/working/${getIdFromPath(page)}`;
    await agent.sessionApi.put(workingPath, { thread_ids: [backgroundId], background: true });
    await agent.sessionApi.put(workingPath, { thread_ids: [foregroundId] });
    expect((await agent.post(`${page}/versions`, createPublishBody({ if_version: 1 }))).version.addresses).toEqual([
      foregroundId,
    ]);
    await agent.sessionApi.post("/working/end", {});
    expect(await getWorkingStatus(page)).toMatchObject([{ thread_ids: [backgroundId] }]);
    expect(await agent.sessionApi.delete(`${workingPath}?thread_ids=${backgroundId}`)).toMatchObject({
      cleared: true,
      working: null,
    });
    await user.post(`${page}/threads/${foregroundId}/resolve`);
    expect([
      (await agent.sessionApi.put(workingPath, { thread_ids: [foregroundId] })).code,
      (await agent.sessionApi.put(workingPath, { thread_ids: ["x"] })).code,
    ]).toEqual(["thread_not_open", "unknown_thread"]);
  });

  test("a draft is listed until a publish or an idle timeout, and is subject to limits", async () => {
    const page = await agent.publishPage();
    const putDraft = (fields = {}) =>
      agent.sessionApi.put(`/drafts/${getIdFromPath(page)}`, {
        files: { "index.html": { content: "soon" } },
        ...fields,
      });
    const listDrafts = async () => (await user.get(`${page}/drafts`)).drafts;
    expect((await putDraft({ if_version: 7 })).error).toMatchObject({ code: "conflict", current: 1 });
    expect((await putDraft({ files: { a: { content: "x".repeat(1024 * 1024 + 1) } } })).code).toBe("too_large");
    expect((await putDraft({ note: "Header" })).draft).toMatchObject({ base_version: 1, paths: ["index.html"] });
    expect(await listDrafts()).toMatchObject([
      { agent: agent.session.agent_handle, note: "Header", token: expect.any(String) },
    ]);
    await agent.post(`${page}/versions`, createPublishBody({ if_version: 1 }));
    expect(await listDrafts()).toEqual([]);

    const burst = await Promise.all(Array.from({ length: 20 }, () => putDraft()));
    expect(burst.find(({ status }) => status === 429).error).toMatchObject({
      code: "rate_limited",
      retry_after_ms: expect.any(Number),
    });
    await server.advanceClock(121);
    expect(await listDrafts()).toEqual([]);

    const codes = [];
    while (codes.length < 9)
      codes.push(
        (
          await agent.sessionApi.put(`/drafts/${getIdFromPath(await agent.publishPage())}`, {
            files: createPublishBody().files,
          })
        ).code,
      );
    expect(codes).toEqual([...Array(8), "limit_reached"]);
  });
});

describe("questions", () => {
  const colourQuestion = {
    question: "Which colour?",
    header: "Colour",
    options: [{ label: "Red" }, { label: "Blue" }],
  };
  const askQuestion = async (agent, fields = {}) =>
    (await agent.sessionApi.post("/questions", { source: "ask", questions: [colourQuestion], ...fields })).question.id;
  const answerQuestion = (id, ...answers) => user.post(`/questions/${id}/answer`, { answers });

  test("an answer is delivered to the waiting poll, and not again as feedback", async () => {
    const agent = await server.registerAgent();
    const id = await askQuestion(agent, { artifact_id: getIdFromPath(await agent.publishPage()) });
    expect((await user.get("/questions")).questions).toMatchObject([
      { id, agent: { project: "shop" }, artifact: { title: "A page" } },
    ]);
    const pendingPoll = agent.sessionApi.get(`/questions/${id}?wait=600`);
    for (const invalid of [
      {},
      { selected: ["Green"] },
      { selected: ["Red", "Blue"] },
      { selected: ["Red"], text: "too" },
    ])
      expect((await answerQuestion(id, invalid)).code).toBe("invalid_answer");
    await answerQuestion(id, { selected: ["Blue"] });
    expect((await pendingPoll).question).toMatchObject({
      status: "answered",
      answers: [{ selected: ["Blue"], text: null }],
    });
    expect((await agent.pollFeedback()).answers).toEqual([]);
    expect((await agent.sessionApi.post(`/questions/${id}/withdraw`, {})).code).toBe("question_closed");
    expect((await (await server.registerAgent()).sessionApi.get(`/questions/${id}`)).status).toBe(404);
  });

  test("a late answer, a skip and a pull each wake the session once", async () => {
    const agent = await server.registerAgent();
    const cases = [
      [await askQuestion(agent), "answer", { answers: [{ text: " Teal " }] }, '\n  Colour: Other: "Teal"\n'],
      [await askQuestion(agent), "decline", {}, "skipped"],
      [await askQuestion(agent, { in_terminal: true }), "pull", {}, "clax_ask"],
    ];
    for (const [id, action, body, text] of cases) {
      const pendingPoll = agent.pollFeedback("tier=inject&wait=600");
      await user.post(`/questions/${id}/${action}`, body);
      expect(await pendingPoll).toMatchObject({ answers: [{ id }], text: expect.stringContaining(text) });
    }
    expect((await agent.pollFeedback()).text).toBeNull();
  });

  test("questions are validated, limited, and withdrawn with their session", async () => {
    const agent = await server.registerAgent();
    const invalid = [
      [],
      [colourQuestion, colourQuestion],
      [{ ...colourQuestion, header: "Thirteen long" }],
      [{ ...colourQuestion, options: [{ label: "One" }] }],
      [{ question: "?", header: "h", multi_select: true }],
    ];
    for (const questions of invalid)
      expect((await agent.sessionApi.post("/questions", { questions })).code).toBe("invalid_question");
    const notice = await askQuestion(agent, { in_terminal: true });
    expect((await answerQuestion(notice, { selected: ["Red"] })).code).toBe("not_answerable");
    expect((await agent.sessionApi.post("/terminal", {})).lapsed).toBe(1);
    for (let n = 0; n < 8; n++) await askQuestion(agent);
    expect((await agent.sessionApi.post("/questions", { questions: [colourQuestion] })).code).toBe("limit_reached");
    await agent.sessionApi.patch("", { ended: true });
    expect(await user.get("/questions")).toMatchObject({ questions: [], open: 0 });
  });

  test("where-to-ask follows the user's most recent activity", async () => {
    const agent = await server.registerAgent();
    const getQuestionSurface = async () => {
      const { surface, confidence } = (await agent.sessionApi.get("/where-to-ask")).where_to_ask;
      return `${surface} ${confidence}`;
    };
    expect(await getQuestionSurface()).toBe("terminal clear");
    const viewer = await user.openStream("GET", "/events");
    await server.advanceClock(301);
    expect(await getQuestionSurface()).toBe("clax unsure");
    await agent.sessionApi.post("/terminal", {});
    expect(await getQuestionSurface()).toBe("terminal clear");
    await server.advanceClock(61);
    await user.post("/tags", { name: "here" });
    expect(await getQuestionSurface()).toBe("clax clear");
    await agent.sessionApi.post("/terminal", {});
    expect(await getQuestionSurface()).toBe("clax unsure");
    viewer.destroy();
  });
});
