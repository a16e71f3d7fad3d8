import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { runQueueCommand } from "../../../capabilities/clax/commands/queue.ts";
import { createFormData, getIdFromPath, pngBytes, startServer } from "./support.ts";

const server = await startServer();
const { user } = server;
afterAll(server.remove);

const createQueue = async () => `/queues/${(await user.post("/queues", { name: "Bugs" })).queue.id}`;
const fileReport = async (queue, fields = {}) =>
  `${queue}/reports/${(await user.post(`${queue}/reports`, createFormData({ title: "Cart", body: "It is empty", ...fields }))).report.id}`;

test("the command line creates a queue and files a report", async () => {
  const runCommand = (...args) => runQueueCommand(server.home, args, server.home);
  await writeFile(join(server.home, "shot.png"), pngBytes);
  expect(await runCommand()).toContain("no queues");
  const [id] = (await runCommand("create", "Shop", "bugs")).split(" ");
  expect(
    await runCommand(
      "file",
      "shop BUGS",
      "Cart",
      "It",
      "broke",
      "--url",
      "https://shop.example/cart?x=1",
      "--clip",
      "shot.png",
    ),
  ).toMatch(/^Filed report \w{26} in Shop bugs/);
  expect((await user.get(`/queues/${id}/reports`)).reports).toMatchObject([
    { has_clip: true, artifact: { external_id: "https://shop.example/cart" }, comments: [{ body: "It broke" }] },
  ]);
  await expect(runCommand("file", "other", "a", "b")).rejects.toThrow(`names no queue.\n${id}  Shop bugs`);
  await expect(runCommand("file", id, "a", "b", "--url", "javascript:alert(1)")).rejects.toThrow(
    "url: Expected an http",
  );
  await expect(runCommand("file", id)).rejects.toThrow("Usage");
});

test("a report goes from filed to fixed, rejected, fixed again and verified", async () => {
  const [watcher, fixer] = [await server.registerAgent(), await server.registerAgent()];
  const queue = await createQueue();
  expect((await watcher.post(`${queue}/watch`)).status).toBe(204);
  const pendingPoll = watcher.pollFeedback("tier=inject&wait=600");
  const line = { at: "2026-01-01T00:00:00.000Z", level: "error", kind: "console", text: "boom" };
  const report = await fileReport(queue, {
    clip: new File([pngBytes], "c.png"),
    diagnostics: `${JSON.stringify(line)}\n`,
    context: '{"v":1}',
  });
  expect(await pendingPoll).toMatchObject({
    feedback: [{ queue_id: getIdFromPath(queue), queue_event: "filed", thread_id: getIdFromPath(report) }],
    text: expect.stringContaining("clax_queue_claim"),
  });
  const fetchedReport = (await fixer.get(report)).report;
  expect(fetchedReport).toMatchObject({ state: "open", filing_diagnostics_lines: 1, context: { v: 1 } });
  expect([
    (await fixer.get(`${report}/diagnostics?capture=0`)).lines,
    (await fixer.get(`${report}/clip`)).bytes,
  ]).toEqual([[line], pngBytes]);
  expect((await fixer.get(`/artifacts/${fetchedReport.artifact.id}/threads/${fetchedReport.id}`)).error).toMatchObject({
    code: "queue_report",
    queue_id: getIdFromPath(queue),
  });

  await fixer.post(`${report}/claim`, {});
  expect((await fixer.post(`${report}/fix`, { summary: "x", url: "ftp://x" })).code).toBe("invalid_fix");
  expect((await fixer.post(`${report}/fix`, { summary: "Filled it" })).report).toMatchObject({
    state: "fix_proposed",
    claim: null,
  });
  expect([(await watcher.post(`${report}/claim`, {})).code, (await fixer.post(`${report}/verify`, {})).code]).toEqual([
    "not_claimable",
    "not_for_agents",
  ]);
  expect((await fixer.post(`${report}/comments`, { body: "Try now" })).status).toBe(201);
  await user.post(`${report}/comments`, { body: "Trying" });
  await user.post(`${report}/reopen`, { body: "Still empty" });
  const pollQueueEvents = async (agent) =>
    (await agent.pollFeedback()).feedback.map(({ queue_event, body }) => [queue_event, body]);
  expect(await pollQueueEvents(fixer)).toEqual([
    [undefined, "Trying"],
    ["reopened", "Still empty"],
  ]);
  expect(await pollQueueEvents(watcher)).toEqual([["reopened", "Still empty"]]);

  expect((await fixer.post(`${report}/claim`, {})).fence).toBe(2);
  await fixer.post(`${report}/fix`, { summary: "Really" });
  expect((await user.post(`${report}/verify`, {})).report).toMatchObject({
    state: "verified",
    status: "resolved",
    resolve_reason: "fixed",
    reopen_count: 1,
    fixes: [{ outcome: "rejected" }, { n: 2, outcome: "verified" }],
  });
});

test("a lease has one holder, expires after 600 s, and a former holder gets lease_lost", async () => {
  const [a, b] = [await server.registerAgent(), await server.registerAgent()];
  const report = await fileReport(await createQueue());
  const postAction = (agent, action) => agent.post(`${report}/${action}`, {});
  expect((await postAction(a, "resolve")).code).toBe("claim_required");
  const lease = await postAction(a, "claim");
  expect([(await postAction(b, "claim")).code, (await postAction(b, "release")).code]).toEqual([
    "thread_taken",
    "thread_taken",
  ]);

  await server.advanceClock(400);
  expect(await postAction(a, "renew")).toMatchObject({ lease_id: lease.lease_id, fence: 1 });
  await server.advanceClock(400);
  await a.sessionApi.put(`/working/${lease.report.artifact.id}`, { thread_ids: [getIdFromPath(report)] });
  await server.advanceClock(400);
  expect((await b.get(report)).report).toMatchObject({ state: "claimed", claim: { holder_name: a.session.name } });
  await server.advanceClock(201);
  expect((await postAction(b, "claim")).fence).toBe(2);
  expect((await postAction(a, "resolve")).code).toBe("lease_lost");

  await postAction(user, "release");
  expect((await b.pollFeedback()).feedback).toMatchObject([
    { queue_event: "released", released_by: expect.any(String) },
  ]);
  expect((await postAction(b, "renew")).code).toBe("lease_lost");
  await postAction(b, "claim");
  await b.sessionApi.patch("", { ended: true });
  expect((await postAction(a, "claim")).fence).toBe(4);
  expect((await postAction(a, "resolve")).report).toMatchObject({
    state: "resolved",
    resolve_reason: "other",
    claim: null,
  });
});

test("reports are listed fifty at a time, by state", async () => {
  const agent = await server.registerAgent();
  const queue = await createQueue();
  const reports = [];
  for (let n = 0; n < 52; n++) reports.push(await fileReport(queue));
  await agent.post(`${reports[0]}/claim`, {});
  await user.post(`${reports[1]}/resolve`, { reason: "duplicate" });
  const listReportIds = async (query) => {
    const page = await agent.get(`${queue}/reports?${query}`);
    return page.code ?? [page.reports.map(({ id }) => id), page.next];
  };
  const ids = reports.map(getIdFromPath);
  expect(await listReportIds("")).toEqual([ids.slice(0, 50), ids[49]]);
  expect(await listReportIds(`state=active&cursor=${ids[49]}`)).toEqual([ids.slice(50), null]);
  expect([
    await listReportIds("state=claimed"),
    await listReportIds("state=open"),
    await listReportIds(`order=newest&cursor=${ids[2]}`),
  ]).toEqual([
    [[ids[0]], null],
    [ids.slice(2), null],
    [[ids[1], ids[0]], null],
  ]);
  expect([await listReportIds("state=all"), await listReportIds("cursor=x"), await listReportIds("other=1")]).toEqual([
    "invalid_state",
    "invalid_cursor",
    "invalid_query",
  ]);
  await user.delete(queue);
  expect(await listReportIds("")).toBe("not_a_member");
});
