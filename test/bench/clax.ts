// The Clax tools in the real Pi, against the embedded server.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, type ModelRequest, type PiProcess, type ScriptedCall } from "@cratis/pi/testing";
import { createHome, createPublishBody, getIdFromPath, removeHome, startServer } from "../apps/clax-server/support.ts";
import { countClaxChars } from "../capabilities/clax/wire/budget.ts";
import { callOnDemand } from "../support/on-demand.ts";
import { type PiVersion, pi1, resolveRepositoryPath } from "../support/pi-versions.ts";
import { waitUntil } from "../support/wait.ts";
import { benchPiVersions, computeMedian, createBenchProject, type Row, runInterleaved } from "./support/measure.ts";

const html = "<title>A page</title><h1>Hello</h1>";
const createClaxProject = (piVersion: PiVersion, home: string, files = {}) =>
  createBenchProject(piVersion, files, { env: { CLAX_HOME: home, CRATIS_PI_CLAX_PORT: "0" } });

/** The time that each call took: from the request that it answered to the next. */
function getCallDurations({ requests, results }: PiProcess): number[] {
  const failed = results.find(({ isError }) => isError);
  if (failed) throw new Error(`A measured call failed: ${failed.text}`);
  return requests.slice(1).map(({ at }, index) => at - requests[index].at);
}

async function* measureRequestSize(piVersion: PiVersion): AsyncGenerator<Row> {
  for (const [variant, clax, limit] of [
    ["the default tools", true, 4500],
    ["all 43 tools direct", { enabled: true, exposure: "direct" }, 21_000],
  ] as const) {
    const { requests } = await createBenchProject(piVersion, { ".cratis/ai.json": { capabilities: { clax } } }).run();
    yield {
      label: `Clax: ${variant}, in a request`,
      piVersion,
      unit: "chars",
      value: countClaxChars(requests[0]),
      limit,
    };
  }
}

const pairCount = 40;
const warmUpCount = 8;

/** Ours and the bare tool take turns in one session, so that both bear the same load and the same history. */
async function measureOverhead(piVersion: PiVersion, server, kind: "read" | "publish" | "pin", asDaemon: boolean) {
  const agent = await server.registerAgent();
  const [ourPage, barePage] = [await agent.publishPage(), await agent.publishPage()];
  const poll = ["GET", `/api/sessions/${agent.session.id}/feedback?tier=piggyback&wait=0`];
  const pairs: Record<typeof kind, (n: number) => [ScriptedCall, unknown[]]> = {
    read: () => [
      call("clax_comments_read", { url_or_id: getIdFromPath(ourPage) }),
      ["GET", `/api${barePage}/threads?include_resolved=false`],
    ],
    publish: (n) => [
      call("clax_publish", { id: getIdFromPath(ourPage), html }),
      ["POST", `/api${barePage}/versions`, createPublishBody({ html, if_version: n + 1 })],
    ],
    pin: () => [
      callOnDemand("clax_pin", { url_or_id: getIdFromPath(ourPage) }),
      ["PATCH", `/api${barePage}`, { pinned: true }],
    ],
  };
  const script = Array.from({ length: pairCount }, (_, n) => pairs[kind](n)).flatMap(([ours, request]) => [
    ours,
    call("bare_requests", { requests: [request, poll] }),
  ]);

  const { port, pid, token } = server;
  const project = asDaemon ? createBenchProject(piVersion) : createClaxProject(piVersion, server.home);
  if (asDaemon) {
    project.write({ "daemon.json": { port, pid, token, bind: "127.0.0.1" } }, join(project.home, ".clax"));
    await project.exec(["git", "init"]);
  }
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "x-clax-session": agent.session.id,
  };
  const args = ["-e", resolveRepositoryPath("test/bench/support/bare-clax.mjs")];
  const times = getCallDurations(
    await project.run({ script, args, env: { BARE_CLAX: JSON.stringify({ port, headers }) } }),
  );
  const getMedianOfTurn = (turn: number) =>
    computeMedian(times.filter((_, index) => index % 2 === turn).slice(warmUpCount));
  return {
    value: getMedianOfTurn(0) - getMedianOfTurn(1),
    baseline: ["a tool with bare requests", getMedianOfTurn(1)] as Row["baseline"],
  };
}

async function* measureCalls(piVersion: PiVersion, server): AsyncGenerator<Row> {
  for (const [subject, kind, asDaemon] of [
    ["reading comments", "read", false],
    ["a publish", "publish", false],
    ["a pin, on demand", "pin", false],
    // With a real daemon each call is also reported to its audit log, and a change records the Git working tree.
    ["reading comments, as for a real daemon", "read", true],
    ["a publish, as for a real daemon in a Git repository", "publish", true],
  ] as const) {
    const figures = await measureOverhead(piVersion, server, kind, asDaemon);
    yield { label: `Clax: added to ${subject}`, piVersion, unit: "ms", ...figures, limit: 5 };
  }
}

async function* measureColdPublish(piVersion: PiVersion): AsyncGenerator<Row> {
  const project = createBenchProject(piVersion, {}, { env: { CRATIS_PI_CLAX_PORT: "0" } });
  const { publish } = await runInterleaved({
    async publish() {
      const script = [call("clax_publish", { html }), call("clax_publish", { html })];
      const pi = await project.run({ script }).finally(() => removeHome(join(project.home, ".clax")));
      const [cold, warm] = getCallDurations(pi);
      return { cold, warm };
    },
  });
  const baseline: Row["baseline"] = ["the next publish", publish.warm];
  yield {
    label: "Clax: first publish, with no server",
    piVersion,
    unit: "ms",
    value: publish.cold,
    baseline,
    limit: 500,
  };
}

const getPagePath = (pi: PiProcess) => `/artifacts/${JSON.parse(pi.results[0].text).artifact_id}`;

async function* measureDelivery(piVersion: PiVersion, server): AsyncGenerator<Row> {
  const pi = await createClaxProject(piVersion, server.home).start({ script: [call("clax_publish", { html })] });
  await pi.prompt();
  const createDeliveryCase = (words: string, send: () => Promise<unknown>) => async () => {
    await sleep(100);
    const [events, requests, start] = [pi.events.length, pi.requests.length, performance.now()];
    await send();
    await pi.waitFor(({ type }) => type === "agent_end", events);
    const { at, messages } = pi.requests[requests];
    // A skill hint may follow the message.
    if (!messages.slice(-2).some(({ text }) => text.includes(words)))
      throw new Error(`The model did not get "${words}".`);
    return { ms: at - start };
  };
  const { comment, typed } = await runInterleaved({
    comment: createDeliveryCase("bigger", () => server.postComment(getPagePath(pi), "@agent bigger")),
    typed: createDeliveryCase("smaller", () => pi.prompt("smaller")),
  });
  await pi.close();
  const baseline: Row["baseline"] = ["a typed prompt", typed.ms];
  yield {
    label: "Clax: a comment from the viewer to the model",
    piVersion,
    unit: "ms",
    value: comment.ms,
    baseline,
    limit: 50,
  };
}

const sessionCount = 20;
const commentsPerSession = 10;

/** Publishes, then answers comments by turns with nothing, a call and a wait, so that they come by all three ways. */
function answerAsBusyAgent({ messages }: ModelRequest) {
  if (messages.length === 1) return call("clax_publish", { html });
  if (messages.at(-1).role === "tool") return "Done.";
  const prompts = messages.filter(({ role }) => role === "user").length;
  return ["Done.", call("clax_wait_for_feedback", { timeout_s: 1 }), callOnDemand("clax_list", { limit: 0 })][
    prompts % 3
  ];
}

/** All start with no server, so they also race to start it. */
async function* measureConcurrentSessions(): AsyncGenerator<Row> {
  const home = await createHome();
  try {
    const start = () => createClaxProject(pi1, home).start({ script: answerAsBusyAgent, timeoutMs: 0 });
    const sessions = await Promise.all(Array.from({ length: sessionCount }, start));
    await Promise.all(sessions.map((pi) => pi.prompt()));
    const server = await startServer(home);
    const createMarkers = (session: number) =>
      Array.from({ length: commentsPerSession }, (_, n) => `<${session}.${n}>`);
    const countDeliveries = (pi: PiProcess, mark: string) =>
      pi.requests.at(-1).messages.filter(({ text }) => text.includes(mark)).length;

    await Promise.all(
      sessions.map(async (pi, session) => {
        for (const [n, mark] of createMarkers(session).entries()) {
          await server.postComment(getPagePath(pi), `@agent ${mark}`);
          await sleep(((session + n) % 7) * 60);
        }
      }),
    );
    const findLostMarkers = () =>
      sessions.flatMap((pi, session) => createMarkers(session).filter((mark) => !countDeliveries(pi, mark)));
    await waitUntil(() => findLostMarkers().length === 0).catch(() => undefined);
    // Long enough for the client to offer a comment a second time.
    await sleep(5000);
    const marks = sessions.flatMap((_, session) => createMarkers(session));
    const doubled = marks.filter((mark) => sessions.reduce((sum, pi) => sum + countDeliveries(pi, mark), 0) > 1);
    sessions.forEach(getCallDurations);
    await Promise.all(sessions.map((pi) => pi.close()));

    const baseline: Row["baseline"] = ["sent", marks.length];
    for (const [subject, { length: value }] of Object.entries({ lost: findLostMarkers(), doubled })) {
      yield {
        label: `Clax: comments ${subject}, ${sessionCount} sessions at once`,
        piVersion: pi1,
        unit: "count",
        value,
        baseline,
        limit: 0,
      };
    }
  } finally {
    await removeHome(home);
  }
}

export default async function* (): AsyncGenerator<Row> {
  const server = await startServer();
  try {
    for (const piVersion of benchPiVersions) {
      yield* measureRequestSize(piVersion);
      yield* measureCalls(piVersion, server);
      yield* measureColdPublish(piVersion);
      yield* measureDelivery(piVersion, server);
    }
  } finally {
    await server.remove();
  }
  yield* measureConcurrentSessions();
}
