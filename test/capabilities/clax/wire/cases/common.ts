// Behaviour common to all tools: references, errors, and comments appended to a result.
import { expect } from "vitest";
import {
  anyText,
  artifactId,
  artifactIdentity,
  artifactRoute,
  baseUrl,
  type Case,
  createErrorBody,
  createRejectionCase,
  daemonToken,
  expectRequest,
  page,
  sessionRoute,
  threadId,
} from "../case.ts";
import {
  createHistory,
  createRemoteResolution,
  devUrl,
  livePage,
  noFeedback,
  pageResolution,
  remote,
  remoteUrl,
} from "../records.ts";
import { createReadVersionCase } from "./pages.ts";

const createReferenceCase = (url_or_id: string, version: number, resolving = []) =>
  createReadVersionCase(`takes ${JSON.stringify(url_or_id)} as version ${version}`, { url_or_id }, version, resolving);
const createInvalidIdCase = (url_or_id: string, wire = []) =>
  createRejectionCase(url_or_id, "clax_read", { url_or_id }, "invalid_id", {}, wire);

const livePageRequest = expectRequest(`GET /api/live/pages?url=${devUrl}`);
const livePageExchange = livePageRequest.respondWith({ page: livePage, route: null, rule: null });
const signIn = { ...remote, request: { id: "r" } };

const references: Case[] = [
  createReferenceCase(` ${artifactId}\n`, 3),
  createReferenceCase(`/a/${artifactId}/v/2?thread=1#top`, 2),
  createReferenceCase(`http://127.0.0.1:PORT/c/${artifactId}/v/1/app.js`, 1),
  createReferenceCase(`http://laptop.example:PORT/a/${artifactId}/v/2`, 2),
  createReferenceCase(`http://${artifactId}.localhost:PORT/_clax/v/2/`, 2),
  createReferenceCase(`http://${artifactId}.localhost:PORT/v/2/a/000000000001`, 3),
  createReferenceCase(`${artifactIdentity.url}/v/02`, 3),
  createReferenceCase(`${artifactIdentity.url}/v/4294967296`, 3),
  createReferenceCase("https://alias.example/p", 2, [
    expectRequest("GET /api/resolve?url=https://alias.example/p").respondWith({
      kind: "local",
      artifact_id: artifactId,
      version: 2,
    }),
  ]),
  createReadVersionCase("takes a live page's URL", { url_or_id: devUrl }, 3, [pageResolution, livePageExchange]),
  createReadVersionCase("looks for a live page when resolving fails", { url_or_id: devUrl }, 3, [
    expectRequest(pageResolution.request).failWith(404, "not_found"),
    livePageExchange,
  ]),
  createReadVersionCase("looks for a live page after an incomplete answer", { url_or_id: devUrl }, 3, [
    expectRequest(pageResolution.request).respondWith({ kind: "remote" }),
    livePageExchange,
  ]),
  createInvalidIdCase(devUrl, [pageResolution, livePageRequest.respondWith({ page: null, route: null, rule: null })]),
  createInvalidIdCase(artifactId.toUpperCase()),
  createInvalidIdCase(`ftp://localhost:PORT/a/${artifactId}`),
  createInvalidIdCase(`${baseUrl}/inbox`),
  createRejectionCase(
    "a Clax that ours is not signed in to",
    "clax_read",
    { url_or_id: remoteUrl },
    "remote_sign_in_required",
    { ...signIn, next: anyText },
    [expectRequest(createRemoteResolution().request).respondWith({ kind: "sign_in_required", ...signIn })],
  ),
  ...Object.entries({
    clax_delete: {},
    clax_pin: {},
    clax_tag: { add: ["Q4"] },
    clax_fork: {},
    clax_asset_upload: { file_path: "media/logo.png" },
    clax_working: {},
    clax_draft: { html: "a" },
    clax_ask: { questions: [{ question: "Why?", header: "Why" }] },
    clax_db_list: { collection: "tasks" },
    clax_git_remote: { scope: "read" },
    clax_publish_public: {},
  }).map(([tool, args]) =>
    createRejectionCase(
      "an artifact of another Clax",
      tool,
      { url_or_id: remoteUrl, ...args },
      "not_on_remote",
      { ...remote, url: remoteUrl },
      [createRemoteResolution()],
    ),
  ),
];

const getPage = expectRequest(`GET ${artifactRoute}`);
const failures: Case[] = [
  createRejectionCase("a success that is not JSON", "clax_open", page, "bad_response", {}, [
    getPage.respondWith(Buffer.from("<html>")),
  ]),
  createRejectionCase("a success without its fields", "clax_read", page, "bad_response", {}, [getPage.respondWith({})]),
  createRejectionCase("an error without a body", "clax_open", page, "http_error", {}, [
    getPage.respondWith(Buffer.from("Bad gateway"), 502),
  ]),
  createRejectionCase(
    "the daemon's own remote_sign_in_required",
    "clax_open",
    page,
    "remote_sign_in_required",
    { ...signIn, next: anyText },
    [getPage.failWith(502, "remote_sign_in_required", signIn)],
  ),
  createRejectionCase(
    "to repeat a write whose connection was lost",
    "clax_delete",
    page,
    "daemon_unreachable",
    { log: expect.stringMatching(/\.clax.logs.daemon\.log$/) },
    [expectRequest(`DELETE ${artifactRoute}`).respondWith(undefined, 0)],
  ),
  {
    title: "hides the token in an error",
    tool: "clax_open",
    args: page,
    wire: [getPage.failWith(500, "internal", { seen: `Bearer ${daemonToken}` })],
    error: createErrorBody("internal", { seen: "Bearer [hidden]" }),
  },
  {
    title: "hides the token in a page",
    tool: "clax_read",
    args: page,
    wire: [
      getPage.respondWith(
        createHistory(1, artifactId, { files: { "index.html": { content_type: "text/html", size: 32 } } }),
      ),
      expectRequest(`GET ${artifactRoute}/versions/1/files/index.html`).respondWith(Buffer.from(daemonToken)),
    ],
    result: {
      artifact_id: artifactId,
      version: 1,
      path: "index.html",
      content_type: "text/html",
      truncated: false,
      size: 32,
      content: "[hidden]",
    },
  },
];

const poll = expectRequest(`GET ${sessionRoute}/feedback?tier=piggyback&wait=0`);
const createDeleteCase = (title: string, fields: object, rest: Partial<Case>): Case => ({
  title,
  tool: "clax_delete",
  args: page,
  wire: [expectRequest(`DELETE ${artifactRoute}`).respondWith()],
  result: { artifact_id: artifactId, deleted: true, ...fields },
  ...rest,
});
const feedback = [
  {
    thread_id: threadId,
    comment_id: "01JA00000000000000000000C9",
    ...artifactIdentity,
    clip_path: null,
    body: "Bigger",
  },
];
const others = {
  answers: [{ id: "q" }],
  withheld: [{ thread_id: threadId, count: 1 }],
  notes: ["Your watches are back."],
};

const comments: Case[] = [
  createDeleteCase(
    "carries new comments",
    { feedback },
    {
      poll: poll.respondWith({ ...noFeedback, feedback, withheld: [], text: "[clax] 1 comment sent to you:" }),
      trailer: "---\n[clax] 1 comment sent to you:",
    },
  ),
  createDeleteCase("carries answers, placeholders and notes", others, {
    poll: poll.respondWith({ ...noFeedback, ...others, text: "[clax] News" }),
    trailer: "---\n[clax] News",
  }),
  createDeleteCase("succeeds when the feedback poll fails", {}, { poll: poll.failWith(500, "internal") }),
];

export default [...references, ...failures, ...comments];
