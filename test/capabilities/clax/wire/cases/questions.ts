// The tools that wait for the user.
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
  expectRequest,
  page,
  sessionId,
  sessionRoute,
  threadId,
  timestamp,
  withErrors,
} from "../case.ts";
import { armedWake, createArtifact, createRemoteResolution, remote, remoteArtifactId, remoteUrl } from "../records.ts";

const questionId = "01JA00000000000000000000Q1";
const earlierQuestionId = "01JA00000000000000000000Q2";
const approvalId = "01JA00000000000000000000A1";
export const requestId = "01JA00000000000000000000R1";
const questionRoute = `${sessionRoute}/questions/${questionId}`;

const questions = [
  { question: "Which day?", header: "Day", options: [{ label: "Monday", recommended: true }, { label: "Friday" }] },
  { question: "Why?", header: "Reason" },
];
const createQuestion = (status: string, fields = {}) => ({
  id: questionId,
  agent: { handle: "a_1", name: "shop", harness: "pi", project: "shop" },
  artifact: null,
  thread: null,
  source: "ask",
  status,
  questions,
  answers: null,
  created_at: timestamp,
  in_terminal: false,
  pulled: false,
  ...fields,
});
const where_to_ask = {
  surface: "clax",
  where: { artifact_id: artifactId },
  confidence: "clear",
  why: "A tab is open.",
};
const onPage = { artifact: { id: artifactId, title: "Launch plan", kind: "html" } };
const onThread = { ...onPage, thread: { id: threadId, open: true } };
const answers = [
  { selected: ["Friday"], text: null },
  { selected: [], text: "Stock" },
];
const reply = [
  { question: "Which day?", header: "Day", selected: ["Friday"], text: null },
  { question: "Why?", header: "Reason", selected: [], text: "Stock" },
];
const inbox = `${baseUrl}/inbox?q=${questionId}`;

const expectQuestionPost = (body = {}) =>
  expectRequest(`POST ${sessionRoute}/questions`, { source: "ask", questions, ...body });
const createPostResponse = (fields = {}, mode = "wait") => ({
  question: createQuestion("open", fields),
  mode,
  terminal_after_s: 0,
  surface_open: false,
  where_to_ask,
});
const createPollExchange = (seconds: number, question: { id: string }) =>
  expectRequest(`GET ${sessionRoute}/questions/${question.id}?wait=${seconds}`).respondWith({
    question,
    waited_s: seconds && 4,
    where_to_ask,
  });
const createResult = (status: string, fields = {}) => ({
  question_id: questionId,
  status,
  reply: null,
  url: inbox,
  waited_s: 4,
  call_again: false,
  note: anyText,
  ...fields,
});
const createOpenFields = (url: string, surface_open: boolean) => ({
  url,
  call_again: true,
  tell_terminal: `Asked in Clax: ${url}`,
  surface_open,
  where_to_ask,
});
const createAskCase = (title: string, args: object, wire: Case["wire"], result: object): Case => ({
  title,
  tool: "clax_ask",
  args,
  wire,
  result,
});

const withdraw = expectRequest(`POST ${questionRoute}/withdraw`, {});
const approval = (status: string) => ({ approval_id: approvalId, status, scope: "thread" });
const requestApproval = expectRequest(`POST ${sessionRoute}/approvals`, {
  artifact_id: artifactId,
  thread_id: threadId,
  author: "u_1",
});
const approvalArgs = { approval: { ...page, thread_id: threadId, author: "u_1" } };
const expectApprovalPoll = (seconds: number) =>
  expectRequest(`GET ${sessionRoute}/approvals/${approvalId}?wait=${seconds}`);

const ask: Case[] = [
  createAskCase(
    "asks in a thread, and waits 600 s for the reply",
    { questions, ...page, thread_id: threadId },
    [
      expectQuestionPost({ artifact_id: artifactId, thread_id: threadId }).respondWith(
        createPostResponse(onThread),
        201,
      ),
      createPollExchange(600, createQuestion("answered", { ...onThread, answers })),
    ],
    createResult("answered", { reply, url: `${artifactIdentity.url}?thread=${threadId}`, where_to_ask }),
  ),
  createAskCase(
    "returns the URL of an open question",
    { questions, timeout_s: 0 },
    [expectQuestionPost().respondWith(createPostResponse(), 201), createPollExchange(1, createQuestion("open"))],
    createResult("open", createOpenFields(inbox, false)),
  ),
  createAskCase(
    "waits again, and remembers that no tab was open",
    { question_id: questionId, timeout_s: 9000 },
    [createPollExchange(600, createQuestion("open"))],
    createResult("open", createOpenFields(inbox, false)),
  ),
  createAskCase(
    "assumes an open tab for a question that it did not post",
    { question_id: earlierQuestionId },
    [createPollExchange(600, createQuestion("open", { id: earlierQuestionId, ...onPage }))],
    createResult("open", { question_id: earlierQuestionId, ...createOpenFields(artifactIdentity.url, true) }),
  ),
  createAskCase(
    "reports a declined question",
    { question_id: questionId },
    [createPollExchange(600, createQuestion("declined"))],
    createResult("declined", { where_to_ask }),
  ),
  ...withErrors(
    createAskCase(
      "only announces a question in the terminal",
      { questions, in_terminal: true },
      [
        expectQuestionPost({ in_terminal: true }).respondWith(
          createPostResponse({ in_terminal: true }, "terminal"),
          201,
        ),
      ],
      createResult("open", { waited_s: 0, in_terminal: true, where_to_ask }),
    ),
    [400, "invalid_question"],
    [429, "limit_reached"],
  ),
  createAskCase(
    "withdraws",
    { question_id: questionId, cancel: true },
    [withdraw.respondWith({ question: createQuestion("withdrawn") })],
    createResult("withdrawn", { waited_s: 0 }),
  ),
  createAskCase(
    "gives the answer that came before the withdrawal",
    { question_id: questionId, cancel: true },
    [withdraw.failWith(409, "question_closed"), createPollExchange(0, createQuestion("answered", { answers }))],
    createResult("answered", { reply, waited_s: 0 }),
  ),
  {
    title: "names the question when the wait fails",
    tool: "clax_ask",
    args: { questions },
    wire: [
      expectQuestionPost().respondWith(createPostResponse(), 201),
      expectRequest(`GET ${questionRoute}?wait=600`).failWith(429, "limit_reached"),
    ],
    error: createErrorBody("limit_reached", { question_id: questionId }),
  },
  createAskCase(
    "asks for an approval",
    approvalArgs,
    [
      requestApproval.respondWith({ ...approval("open"), request: {}, requests: [] }),
      expectApprovalPoll(600).respondWith({ ...approval("approved"), request: {}, waited_s: 4 }),
    ],
    { ...approval("approved"), waited_s: 4, call_again: false, note: anyText },
  ),
  ...withErrors(
    createAskCase(
      "waits again for an approval",
      { approval_id: approvalId, timeout_s: 4 },
      [expectApprovalPoll(4).respondWith({ ...approval("open"), request: {}, waited_s: 4 })],
      {
        ...approval("open"),
        waited_s: 4,
        call_again: true,
        note: anyText,
      },
    ),
    [404, "not_found"],
  ),
  {
    title: "returns 400 nothing_withheld",
    tool: "clax_ask",
    args: approvalArgs,
    wire: [requestApproval.failWith(400, "nothing_withheld")],
    error: createErrorBody("nothing_withheld"),
  },
  {
    title: "names the approval when the wait fails",
    tool: "clax_ask",
    args: approvalArgs,
    wire: [requestApproval.respondWith(approval("open")), expectApprovalPoll(600).failWith(500, "internal")],
    error: createErrorBody("internal", { approval_id: approvalId }),
  },
  ...Object.entries({
    "no mode": {},
    "two modes": { question_id: questionId, approval_id: approvalId },
    "cancel without question_id": { questions, cancel: true },
    "url_or_id without questions": { question_id: questionId, ...page },
    "in_terminal without questions": { question_id: questionId, in_terminal: true },
    "thread_id without url_or_id": { questions, thread_id: threadId },
    "an approval of nothing": { approval: { author: "u_1" } },
    "a question_id that is not a ULID": { question_id: "1" },
    "an approval_id that is not a ULID": { approval_id: "1" },
  }).map(([title, args]) => createRejectionCase(title, "clax_ask", args)),
  ...withErrors(
    {
      title: "returns the inner object",
      tool: "clax_where_to_ask",
      args: {},
      wire: [
        expectRequest(`GET ${sessionRoute}/where-to-ask`).respondWith({
          where_to_ask,
          signals: { terminal_at: timestamp },
        }),
      ],
      result: where_to_ask,
    },
    [403, "foreign_session"],
  ),
];

const requestInboxUrl = `${baseUrl}/inbox?remote_request=${requestId}`;
const requestSignIn = (body: object) => expectRequest("POST /api/remotes/requests", body);
export const createSignInExchange = (body: object) =>
  requestSignIn(body).respondWith({ status: "open", request: { id: requestId, ...remote, status: "open" } }, 201);
const expectSignInPoll = (seconds: number) => expectRequest(`GET /api/remotes/requests/${requestId}?wait=${seconds}`);
export const createSignInState = (status: string, waited_s: number, fields = {}) => ({
  request_id: requestId,
  status,
  ...remote,
  waited_s,
  call_again: status === "open",
  ...fields,
});
export const createSignInPollExchange = (seconds: number, ...state: Parameters<typeof createSignInState>) =>
  expectSignInPoll(seconds).respondWith(createSignInState(...state));
const waiting = { url: requestInboxUrl, tell_terminal: expect.stringContaining(requestInboxUrl) };
const remoteWatch = expectRequest(`PUT ${sessionRoute}/remote-watches`, {
  remote: "r1",
  artifact_id: remoteArtifactId,
  url: remoteUrl,
  replies_armed: true,
});
const createConnectCase = (title: string, args: object, wire: Case["wire"], result: object): Case => ({
  title,
  tool: "clax_connect_instance",
  args,
  wire,
  result,
});

const connect: Case[] = [
  ...withErrors(
    createConnectCase(
      "returns at once for the status not_now",
      { url_or_origin: remote.origin, reason: "To read a page" },
      [
        requestSignIn({ url: remote.origin, reason: "To read a page" }).respondWith({
          status: "not_now",
          until: timestamp,
        }),
      ],
      { status: "not_now", until: timestamp, call_again: false },
    ),
    [422, "not_a_clax"],
    [429, "too_many_requests"],
  ),
  createConnectCase(
    "polls 50 s at a time, and watches no bare origin",
    { url_or_origin: remote.origin },
    [
      createSignInExchange({ url: remote.origin }),
      createSignInPollExchange(50, "open", 50),
      createSignInPollExchange(50, "connected", 3, { remote }),
    ],
    createSignInState("connected", 53, { remote, opened: false }),
  ),
  createConnectCase(
    "returns the inbox URL on timeout",
    { url_or_origin: remoteUrl, timeout_s: 20 },
    [createSignInExchange({ url: remoteUrl }), createSignInPollExchange(20, "open", 20)],
    createSignInState("open", 20, { opened: false, ...waiting }),
  ),
  createConnectCase(
    "stops when told to retry later",
    { request_id: requestId },
    [createSignInPollExchange(50, "open", 0, { retry_after_s: 5 })],
    createSignInState("open", 0, { retry_after_s: 5, ...waiting }),
  ),
  createConnectCase(
    "watches the page that it was first given",
    { request_id: requestId },
    [
      createSignInPollExchange(50, "connected", 1),
      createRemoteResolution(),
      remoteWatch.respondWith({
        watch: { session_id: sessionId, replies_armed: true },
        artifact_id: remoteArtifactId,
        url: remoteUrl,
        remote,
      }),
    ],
    createSignInState("connected", 1, {
      watch: {
        artifact_id: remoteArtifactId,
        url: remoteUrl,
        remote,
        watching: true,
        replies_armed: true,
        wake: armedWake,
      },
    }),
  ),
  createConnectCase(
    "succeeds when only the watch fails",
    { url_or_origin: remoteUrl },
    [
      createSignInExchange({ url: remoteUrl }),
      createSignInPollExchange(50, "connected", 1),
      createRemoteResolution(),
      remoteWatch.failWith(403, "not_permitted"),
    ],
    createSignInState("connected", 1, { opened: false, watch_error: anyText }),
  ),
  {
    title: "names the request when a poll fails",
    tool: "clax_connect_instance",
    args: { request_id: requestId },
    wire: [expectSignInPoll(50).failWith(404, "not_found")],
    error: createErrorBody("not_found", { request_id: requestId }),
  },
  createRejectionCase("neither argument", "clax_connect_instance", {}),
  createRejectionCase("both arguments", "clax_connect_instance", { url_or_origin: remoteUrl, request_id: requestId }),
  createRejectionCase("a request_id that is not a ULID", "clax_connect_instance", { request_id: "1" }),
];

const expectPush = (body = {}) =>
  expectRequest(`POST ${artifactRoute}/push`, { remote: null, mode: "update", question_id: null, ...body });
const pending = { status: "approval_pending", question_id: questionId, inbox_url: inbox };
const copied = { pushed: [{ n: 1, remote_n: 1 }], assets_not_pushed: [] };
const pushed = { status: "pushed", url: remoteUrl, remote: { id: "r1", ...remote }, link: { auto: true }, ...copied };
const published = { status: "published", url: remoteUrl, remote: remote.origin, follows_new_versions: true, ...copied };
const expectAccessChange = (site_access: string, question_id = null) =>
  expectRequest(`PATCH ${artifactRoute}`, { site_access, question_id });
const site_url = `http://${artifactId}.localhost:PORT/`;
const createSiteResponse = (site_access: string) => ({ artifact: createArtifact({ site_access }), site_url });
const createPublishCase = (title: string, args: object, wire: Case["wire"], result: object): Case => ({
  title,
  tool: "clax_publish_public",
  args: { ...page, ...args },
  wire,
  result,
});

const publishPublic: Case[] = [
  ...withErrors(
    createPublishCase(
      "pushes, with absent values as null",
      {},
      [expectPush({ mode: null }).respondWith(pushed)],
      published,
    ),
    [404, "no_remote"],
    [409, "remote_moved"],
    [502, "remote_signed_out"],
  ),
  ...withErrors(
    createPublishCase(
      "waits for approval, and pushes again",
      { remote: "Example", mode: "fork" },
      [
        expectPush({ remote: "Example", mode: "fork" }).respondWith({ ...pending, remote }, 202),
        createPollExchange(600, createQuestion("answered")),
        expectPush({ remote: "Example", mode: "fork", question_id: questionId }).respondWith(pushed),
      ],
      published,
    ),
    [403, "not_approved"],
  ),
  createPublishCase(
    "approves nothing by itself",
    { mode: "update", timeout_s: 4 },
    [expectPush().respondWith(pending, 202), createPollExchange(4, createQuestion("open"))],
    {
      status: "approval_pending",
      question_id: questionId,
      url: inbox,
      call_again: true,
      note: anyText,
    },
  ),
  createPublishCase(
    "leaves the push to the next call when the timeout has elapsed",
    { mode: "update", timeout_s: 4 },
    [expectPush().respondWith(pending, 202), createPollExchange(4, createQuestion("answered"))],
    {
      status: "answered",
      question_id: questionId,
      url: inbox,
      call_again: true,
      note: anyText,
    },
  ),
  ...withErrors(
    createPublishCase(
      "continues from an earlier question",
      { mode: "update", question_id: questionId },
      [expectPush({ question_id: questionId }).respondWith(pushed)],
      published,
    ),
    [409, "approval_used"],
  ),
  createPublishCase(
    "opens a site once approved",
    { site_access: "world" },
    [
      expectAccessChange("world").respondWith(pending, 202),
      createPollExchange(600, createQuestion("answered")),
      expectAccessChange("world", questionId).respondWith(createSiteResponse("world")),
    ],
    { status: "open", site_access: "world", site_url },
  ),
  ...withErrors(
    createPublishCase(
      "closes a site",
      { site_access: "private" },
      [expectAccessChange("private").respondWith(createSiteResponse("private"))],
      {
        status: "private",
        site_access: "private",
        site_url,
      },
    ),
    [403, "admin_only"],
  ),
  ...Object.entries({
    "an unknown mode": { mode: "copy" },
    "an unknown site_access": { site_access: "team" },
    "site_access with mode": { site_access: "world", mode: "new" },
    "site_access with remote": { site_access: "world", remote: "Example" },
    "a question_id that is not a ULID": { question_id: "1" },
  }).map(([title, args]) => createRejectionCase(title, "clax_publish_public", { ...page, ...args })),
];

const grant = {
  artifact_id: artifactId,
  scope: "write",
  remote: "https://clax.example/git/a.git",
  token: "a-token-for-this-page-alone",
  expires_at: timestamp,
  clone_command: "git clone …",
  jj_clone_command: "jj git clone …",
  existing_checkout: { remote_name: "clax", push_command: "git push …" },
};

const gitRemote = withErrors(
  {
    title: "returns the grant and the page's URL",
    tool: "clax_git_remote",
    args: { ...page, scope: "write" },
    wire: [expectRequest(`POST ${sessionRoute}/git-token/${artifactId}`, { scope: "write" }).respondWith(grant)],
    result: { ...grant, url: artifactIdentity.url },
  },
  [501, "not_available"],
  [503, "repo_unavailable"],
);

export default [...ask, ...connect, ...publishPublic, ...gitRemote];
