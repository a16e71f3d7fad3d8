import { TestProject } from "@cratis/pi/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { piVersions } from "../../../support/pi-versions.ts";
import { compileCacheEnvironment, getToolNames } from "../../../support/project.ts";
import { parameters } from "./arguments.ts";
import { countClaxChars } from "./budget.ts";
import { artifactId, daemonToken, sessionRoute } from "./case.ts";
import comments, {
  agentCommentId,
  projectFiles as commentFiles,
  unsentCommentId,
  viewerCommentId,
} from "./cases/comments.ts";
import common from "./cases/common.ts";
import data, { projectFiles as dataFiles } from "./cases/data.ts";
import pages, { projectFiles as pageFiles } from "./cases/pages.ts";
import publish, { projectFiles as publishFiles } from "./cases/publish.ts";
import questions from "./cases/questions.ts";
import queues from "./cases/queues.ts";
import { runCases, verifyCase } from "./run-cases.ts";

const cases = [...publish, ...pages, ...common, ...comments, ...questions, ...data, ...queues];
const files = { ...publishFiles, ...pageFiles, ...commentFiles, ...dataFiles };

const decodeHeader = (header) => header && JSON.parse(Buffer.from(header, "base64url").toString());
const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

test("each of the 43 tools has a case that succeeds and one that fails", () => {
  const getToolsWith = (key: string) => new Set(cases.filter((testCase) => key in testCase).map(({ tool }) => tool));
  expect(getToolsWith("result")).toEqual(new Set(Object.keys(parameters)));
  expect(getToolsWith("error")).toEqual(new Set(Object.keys(parameters)));
});

describe.each(piVersions)("the wire on $name", ({ options }) => {
  let project: TestProject;
  let session: Awaited<ReturnType<typeof runCases>>;
  beforeAll(async () => {
    // Even an empty CLAX_NO_OPEN disables the browser.
    const env = { ...options.env, ...compileCacheEnvironment, CLAX_NO_OPEN: "" };
    project = new TestProject({ pi: options.pi, env, files });
    session = await runCases(project, cases);
  });
  afterAll(() => project.dispose());

  const getBodies = (expectedRequest: string) =>
    session.background.filter(({ request }) => request === expectedRequest).map(({ body }) => body);
  const getFirstCallRequests = (tool: string) =>
    session.caseResults[cases.findIndex((testCase) => testCase.tool === tool && testCase.result)].received;

  for (const [index, testCase] of cases.entries())
    test(`${testCase.tool} ${testCase.title}`, () => verifyCase(testCase, session.caseResults[index]));

  test("the health check sends no token, and the session is registered once and ended", () => {
    const [health, registration] = session.background;
    expect([health.request, health.headers.authorization]).toEqual(["GET /healthz", undefined]);
    expect(registration.headers).toMatchObject({ authorization: `Bearer ${daemonToken}`, "x-clax-via": "pi" });
    expect(registration.headers).not.toHaveProperty("x-clax-session");
    expect(getBodies("POST /api/sessions")).toEqual([
      {
        harness: "pi",
        harness_session_id: session.pi.events[0].id,
        cwd: project.root,
        pid: session.pi.child.pid,
        parent_pid: process.pid,
        transcript_path: expect.stringMatching(/\.jsonl$/),
      },
    ]);
    expect(session.background.at(-1)).toMatchObject({ request: `PATCH ${sessionRoute}`, body: { ended: true } });
  });

  test("a call's requests carry its record, and its outcome is reported afterwards", () => {
    const [record, ...others] = getFirstCallRequests("clax_pin").map(({ headers }) =>
      decodeHeader(headers["x-clax-call"]),
    );
    expect(record).toEqual({
      call_id: expect.stringMatching(/^[0-7][0-9A-HJKMNP-TV-Z]{25}$/),
      tool: "pin",
      harness_tool: "clax_pin",
      // Of {"url_or_id":"7q3k9m2x4b8d"}.
      args_sha256: "sha256:d7f55d626d30fead2bdcfaf0bebb2d6667d2bc065e5d1cdd7a7ee90ccc7948ec",
      started_at: time,
      harness_call_id: expect.stringContaining("call_"),
    });
    expect(others).toEqual([record]);
    // Of {"html":"<h1>Hi</h1>","if_version":7,"title":"Launch plan"}, whose keys the model gave in another order.
    expect(decodeHeader(getFirstCallRequests("clax_publish")[0].headers["x-clax-call"]).args_sha256).toBe(
      "sha256:da1e5aa3ad1e8e91473c368cbe1363ea592b0622ec2d622c6efeb53c72ea4a6d",
    );

    const reports = getBodies(`POST ${sessionRoute}/tool-calls`);
    expect(reports).toContainEqual({ ...record, ended_at: time, outcome: "ok", artifact_id: artifactId });
    expect(reports.map(({ harness_tool, outcome }) => `${harness_tool} ${outcome}`).sort()).toEqual(
      cases.map(({ tool, error }) => `${tool} ${error ? "error" : "ok"}`).sort(),
    );
  });

  test("reading threads acknowledges the comments of those that were sent", () => {
    const acknowledgedIds = getBodies(`POST ${sessionRoute}/feedback/ack`).map(({ comment_ids }) => comment_ids);
    expect(acknowledgedIds).toContainEqual([viewerCommentId, agentCommentId]);
    expect(acknowledgedIds.flat()).not.toContain(unsentCommentId);
  });

  test("a change carries the state of the working tree, and a read does not", () => {
    const getGitState = (tool: string) => decodeHeader(getFirstCallRequests(`clax_${tool}`)[0].headers["x-clax-git"]);
    const changes = [
      "publish",
      "delete",
      "pin",
      "unpin",
      "asset_upload",
      "watch",
      "working",
      "ask",
      "comments_reply",
      "comments_resolve",
      "db_set",
    ];
    expect(changes.map(getGitState)).toEqual(changes.map(() => ({ git_capture: "not-a-repo" })));
    expect(["read", "list", "comments_read", "db_get"].filter(getGitState)).toEqual([]);
  });

  test("the default tools are declared, within their budget", () => {
    const [request] = session.pi.requests;
    const defaultTools = ["publish", "comments_read", "comments_reply", "comments_resolve", "wait_for_feedback"];
    expect(getToolNames(request)).toEqual(expect.arrayContaining(defaultTools.map((name) => `clax_${name}`)));
    expect(countClaxChars(request)).toBeLessThanOrEqual(4500);
  });

  test("the skill is listed once", () => {
    expect(session.pi.requests[0].system.match(/^- clax\b/gm)).toHaveLength(1);
  });

  test("the token reaches neither the model nor Pi's output", () => {
    const { requests, events, stderr } = session.pi;
    expect(JSON.stringify([requests, events]).includes(daemonToken)).toBe(false);
    expect(stderr).toBe("");
  });
});
