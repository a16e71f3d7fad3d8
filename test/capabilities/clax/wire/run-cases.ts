// Runs cases in one session of the real Pi, and compares the requests and results with the expected ones.
import { join } from "node:path";
import { call, type ModelRequest, type TestProject, type ToolOutcome } from "@cratis/pi/testing";
import { expect } from "vitest";
import { callOnDemand } from "../../../support/on-demand.ts";
import { startFakeDaemon } from "../fakes.ts";
import { type Case, daemonToken, type Exchange, expectRequest, sessionId, sessionRoute, timestamp } from "./case.ts";
import { noFeedback } from "./records.ts";
import { normalizeRequest, type ParsedRequest, parseRequest } from "./requests.ts";

export interface CaseResult {
  received: ParsedRequest[];
  outcome: ToolOutcome;
}

const emptyPoll = expectRequest(`GET ${sessionRoute}/feedback?tier=piggyback&wait=0`).respondWith(noFeedback);

/** An extension that sends only the last call and its result, because the whole history would cost quadratic time. */
const historyTrimmer = `export default (pi) => pi.on("context", ({ messages }) =>
  ({ messages: messages.slice(Math.max(0, messages.findLastIndex(({ role }) => role === "assistant"))) }));`;

function getExchanges({ tool, wire = [], error, poll = emptyPoll }: Case): Exchange[] {
  return error || tool === "clax_wait_for_feedback" ? wire : [...wire, poll];
}

/** Replaces text in every string of a JSON value. */
function createReplacer(pairs: string[][]) {
  const replace = (text: string) => pairs.reduce((rest, [from, to]) => rest.replaceAll(from, to), text);
  return (value) =>
    value === undefined || Buffer.isBuffer(value)
      ? value
      : JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? replace(item) : item));
}

export async function runCases(project: TestProject, cases: Case[]) {
  const received: ParsedRequest[][] = [];
  // The requests that belong to the session, and not to a tool call.
  const background: ParsedRequest[] = [];
  function handleRequest(incoming) {
    const request = parseRequest(incoming);
    if (!("x-clax-call" in incoming.headers) || incoming.url === `${sessionRoute}/tool-calls`) {
      background.push(request);
      return incoming.url.includes("tier=inject") ? "pending" : { body: { session: { id: sessionId } } };
    }
    const count = received.at(-1).push(request);
    const { status, response } = getExchanges(cases[received.length - 1])[count - 1] ?? { status: 500 };
    if (status !== 0) return { status, body: expandPlaceholders(response) };
    incoming.response.destroy();
    return "pending";
  }
  const daemon = await startFakeDaemon(handleRequest, { closeAfterTest: false });
  const placeholders = [
    [":PORT", `:${daemon.port}`],
    ["ROOT/", `${project.root.replaceAll("\\", "/")}/`],
  ];
  const expandPlaceholders = createReplacer(placeholders);
  const restorePlaceholders = createReplacer(placeholders.map((pair) => pair.toReversed()));

  function getNextCall({ tools }: ModelRequest) {
    if (received.length === cases.length) return "Done.";
    const { tool, args } = cases[received.push([]) - 1];
    const isDeclared = tools.some(({ name }) => name === tool);
    return isDeclared ? call(tool, expandPlaceholders(args)) : callOnDemand(tool, expandPlaceholders(args));
  }

  project.write({ ".clax/daemon.json": { ...daemon.address, started_at: timestamp, version: "0.15.0" } }, project.home);
  project.write({ "trim-history.mjs": historyTrimmer }, project.home);
  const args = ["-e", join(project.home, "trim-history.mjs")];
  const pi = await project.run({ script: getNextCall, args }).finally(daemon.close);
  const outcomes = restorePlaceholders(pi.results);
  const caseResults: CaseResult[] = received.map((requests, index) => ({
    received: requests,
    outcome: outcomes[index],
  }));
  return { pi, caseResults, background, port: daemon.port };
}

const commonHeaders = {
  authorization: `Bearer ${daemonToken}`,
  "x-clax-channel": "agent",
  "x-clax-via": "pi",
  "x-clax-session": sessionId,
};

export function verifyCase(expected: Case, { received, outcome }: CaseResult): void {
  const exchanges = getExchanges(expected);
  expect(
    received.map(({ request }) => normalizeRequest(request)),
    outcome.text,
  ).toEqual(exchanges.map(({ request }) => normalizeRequest(request)));
  for (const [index, { request, body, headers }] of exchanges.entries()) {
    expect(received[index].body, request).toEqual(body);
    expect(received[index].headers, request).toMatchObject({ ...commonHeaders, ...headers });
  }

  const [json, trailer] = outcome.text.split(/(?<=^\})\n/m);
  const { feedback, ...fields } = JSON.parse(json);
  const { feedback: comments = [], ...result } = (expected.result ?? { error: expected.error }) as {
    feedback?: object[];
  };
  expect(fields).toEqual(result);
  expect(feedback).toEqual(comments);
  expect(json).toBe(JSON.stringify(JSON.parse(json), null, 2));
  expect({ trailer, isError: outcome.isError, images: outcome.images }).toEqual({
    trailer: expected.trailer,
    isError: "error" in expected,
    images: expected.images ?? 0,
  });
}
