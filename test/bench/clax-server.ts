// The embedded Clax server over HTTP, beside a bare Node process that serves a fixed answer.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startEmbedded } from "../../capabilities/clax/discovery/embedded.ts";
import {
  createHome,
  createHttpClient,
  createPublishBody,
  removeHome,
  startServer,
} from "../apps/clax-server/support.ts";
import { measureDuration, type Row, runInterleaved } from "./support/measure.ts";

const bareServerSource = `const server = require("node:http").createServer((request, response) => response.end())
  .listen(0, "127.0.0.1", () => console.log(String(server.address().port)))`;

async function startBareServer() {
  const child = spawn(process.execPath, ["-e", bareServerSource]);
  const [port] = await once(child.stdout, "data");
  return { child, ...createHttpClient(Number(port)) };
}

const getResidentMegabytes = (pid: number) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

/** A request that fails fast must not pass for a fast one. */
function assertOutcome(condition: boolean, expected: string) {
  if (!condition) throw new Error(`The benchmark expected ${expected}.`);
}

async function* measureColdStart(): AsyncGenerator<Row> {
  const { ours, bare } = await runInterleaved({
    async ours() {
      const home = await createHome();
      const start = performance.now();
      const { port, token, pid } = await startEmbedded(home);
      const api = createHttpClient(port, { authorization: `Bearer ${token}` });
      const { session } = await api.post("/sessions", { harness: "pi" });
      const { status } = await api.post("/artifacts", createPublishBody(), {
        headers: { "x-clax-session": session.id },
      });
      const figures = { ms: performance.now() - start, mb: getResidentMegabytes(pid) };
      await removeHome(home);
      assertOutcome(status === 201, "a published page");
      return figures;
    },
    async bare() {
      const start = performance.now();
      const { child, post } = await startBareServer();
      await post("/", createPublishBody());
      const figures = { ms: performance.now() - start, mb: getResidentMegabytes(child.pid) };
      child.kill();
      return figures;
    },
  });
  yield {
    label: "Clax server: cold start to first publish",
    unit: "ms",
    value: ours.ms,
    baseline: ["bare Node server", bare.ms],
    limit: 500,
  };
  yield {
    label: "Clax server: idle memory after a publish",
    unit: "MB",
    value: ours.mb,
    baseline: ["bare Node server", bare.mb],
    limit: 80,
  };
}

async function* measureDelivery(server): AsyncGenerator<Row> {
  const agent = await server.registerAgent();
  const page = await agent.publishPage();
  const { ours, plain } = await runInterleaved({
    async ours() {
      const waiting = agent.pollFeedback("tier=inject&wait=50");
      await sleep(20);
      return measureDuration(async () => {
        const [{ feedback }] = await Promise.all([waiting, server.postComment(page, "@agent bigger")]);
        assertOutcome(feedback.length === 1, "one comment");
      });
    },
    plain: () => measureDuration(() => agent.sessionApi.get("/watches")),
  });
  yield {
    label: "Clax server: comment to a waiting poll",
    unit: "ms",
    value: ours.ms,
    baseline: ["a plain read", plain.ms],
    limit: 50,
  };
}

/** V8 gives memory back some seconds after a process falls idle. */
async function* measureMemoryAfterLoad(server): AsyncGenerator<Row> {
  const agent = await server.registerAgent();
  const page = await agent.publishPage();
  for (let n = 1; n <= 50; n++) {
    const thread = await server.postComment(page, "@agent again");
    await agent.pollFeedback();
    await agent.post(`${page}/versions`, createPublishBody({ html: String(n).repeat(50_000), if_version: n }));
    await agent.post(`${thread}/comments`, { body: "Done", author_kind: "agent" });
    await server.user.get(`${page}/threads`);
  }
  await sleep(25_000);
  yield {
    label: "Clax server: idle memory after 50 rounds of comments",
    unit: "MB",
    value: getResidentMegabytes(server.pid),
    limit: 80,
  };
}

/** Each artifact has a document, and the one that is queried has a thousand. */
async function* measureScaling(server): AsyncGenerator<Row> {
  const agent = await server.registerAgent();
  const board = await agent.publishPage();
  const cards = Array.from({ length: 1000 }, (_, n) => ({ op: "set", path: `cards/${n}`, data: { n, lane: n % 10 } }));
  while (cards.length > 0) await agent.post(`${board}/docs:batch`, { writes: cards.splice(0, 50) });
  const query = `${board}/docs?${new URLSearchParams({ collection: "cards", where: '[["lane","==",3]]', order_by: "n", limit: "50" })}`;
  let count = (await agent.get("/artifacts")).artifacts.length;
  for (const size of [1000, 10_000]) {
    for (; count < size; count++) await agent.put(`${await agent.publishPage()}/docs/cards/a`, { data: { n: count } });
    const { list, documents, one } = await runInterleaved({
      list: () =>
        measureDuration(async () =>
          assertOutcome((await agent.get("/artifacts")).artifacts.length === size, `${size} artifacts`),
        ),
      documents: () =>
        measureDuration(async () => assertOutcome((await agent.get(query)).docs.length === 50, "50 documents")),
      one: () => measureDuration(async () => assertOutcome((await agent.get(board)).status === 200, "the artifact")),
    });
    const baseline: Row["baseline"] = ["reading one", one.ms];
    const among = `${size.toLocaleString("en")} artifacts`;
    yield { label: `Clax server: list ${among}`, unit: "ms", value: list.ms, baseline };
    yield { label: `Clax server: query 1,000 documents, among ${among}`, unit: "ms", value: documents.ms, baseline };
  }
}

export default async function* (): AsyncGenerator<Row> {
  yield* measureColdStart();
  const server = await startServer();
  try {
    yield* measureDelivery(server);
    yield* measureMemoryAfterLoad(server);
    yield* measureScaling(server);
  } finally {
    await server.remove();
  }
}
