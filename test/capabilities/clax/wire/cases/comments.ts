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
  pngBytes,
  sessionId,
  sessionRoute,
  threadId,
  timestamp,
  withErrors,
} from "../case.ts";
import {
  armedWake,
  createHistory,
  createRemoteResolution,
  devUrl,
  livePage,
  noFeedback,
  pageResolution,
  remote,
  remoteArtifactId,
  remoteArtifactRoute,
  remoteUrl,
} from "../records.ts";

export const projectFiles = { "clip.png": pngBytes, "big/over-1.html": "a".repeat(1024 * 1024 + 1) };

const threadRoute = `${artifactRoute}/threads/${threadId}`;
const otherId = "01JA00000000000000THREAD02";
export const [viewerCommentId, agentCommentId, unsentCommentId] = [
  "01JA00000000000000000000C1",
  "01JA00000000000000000000C2",
  "01JA00000000000000000000C3",
];
const inThread = { ...page, thread_id: threadId };

const createCommentResult = (id: string, author_kind = "viewer") => ({
  id,
  author_kind,
  author_name: "Viewer",
  via_page: false,
  body: "Bigger",
  created_at: timestamp,
});
const createComment = (id: string, kind?: string) => ({
  ...createCommentResult(id, kind),
  thread_id: threadId,
  author_public_id: "u_1",
  via_harness: null,
});
const unset = { selector: null, quote: null, custom_name: null };
const createAnchor = (fields: object) => ({
  ...unset,
  prefix: null,
  suffix: null,
  html_hash: null,
  rect: null,
  file: "index.html",
  ...fields,
});

const createThread = (fields = {}) => ({
  id: threadId,
  artifact_id: artifactId,
  version_n: 2,
  anchor: createAnchor({ kind: "element", selector: "h1", quote: " Launch\n plan" }),
  status: "open",
  sent_to_agent: true,
  has_clip: false,
  created_at: timestamp,
  resolved_at: null,
  comments: [createComment(viewerCommentId)],
  clip_url: null,
  clip_path: null,
  feedback_state: null,
  addressed_in: [],
  addressed_pending: null,
  sends: [],
  ...fields,
});

const createSummary = (fields = {}) => ({
  thread_id: threadId,
  status: "open",
  sent_to_agent: true,
  version: 2,
  anchor: {
    ...unset,
    kind: "element",
    selector: "h1",
    quote: "Launch plan",
    file: "index.html",
    area: null,
    summary: "h1  «Launch plan»",
  },
  clip_path: null,
  comments: [createCommentResult(viewerCommentId)],
  feedback_state: null,
  addressed_pending: false,
  ...fields,
});

const unsent = { sent_to_agent: false, comments: [] };

const createThreadCase = (title: string, wireFields: object, expectedFields: object, images = 0): Case => ({
  title: `describes ${title}`,
  tool: "clax_comments_read",
  args: inThread,
  wire: [expectRequest(`GET ${threadRoute}`).respondWith({ thread: createThread({ ...unsent, ...wireFields }) })],
  result: {
    ...artifactIdentity,
    threads: [createSummary({ ...unsent, ...expectedFields })],
    next_cursor: null,
    note: anyText,
  },
  images,
});
const createAnchorCase = (title: string, wireFields: object, expectedFields: object) =>
  createThreadCase(
    title,
    { anchor: createAnchor(wireFields) },
    { anchor: { ...unset, file: "index.html", area: null, ...wireFields, ...expectedFields } },
  );

const extras = {
  page_url: devUrl,
  snapshot_path: "/snapshots/2.html",
  owner: { name: "shop", live: true },
  taken_by: "shop",
  feedback_state: { thread_id: threadId, state: "delivered" },
};
const withheld = { withheld: { count: 1, authors: [], approval: "none" }, anchor_withheld: true, clip_withheld: true };

const read: Case[] = [
  {
    title: "lists open threads",
    tool: "clax_comments_read",
    args: page,
    wire: [
      expectRequest(`GET ${artifactRoute}/threads?include_resolved=false`).respondWith({
        threads: [
          createThread({ comments: [createComment(viewerCommentId), createComment(agentCommentId, "agent")] }),
          createThread({ id: otherId, sent_to_agent: false, comments: [createComment(unsentCommentId)] }),
        ],
        next_cursor: otherId,
      }),
    ],
    result: {
      ...artifactIdentity,
      threads: [
        createSummary({
          comments: [createCommentResult(viewerCommentId), createCommentResult(agentCommentId, "agent")],
        }),
        createSummary({ thread_id: otherId, sent_to_agent: false, comments: [createCommentResult(unsentCommentId)] }),
      ],
      next_cursor: otherId,
      note: anyText,
    },
  },
  ...withErrors(
    {
      title: "pages through resolved threads",
      tool: "clax_comments_read",
      args: { ...page, include_resolved: true, cursor: otherId },
      wire: [
        expectRequest(`GET ${artifactRoute}/threads?include_resolved=true&cursor=${otherId}`).respondWith({
          threads: [],
          next_cursor: null,
        }),
      ],
      result: { ...artifactIdentity, threads: [], next_cursor: null, note: anyText },
    },
    [400, "invalid_cursor"],
  ),
  {
    title: "reads one thread",
    tool: "clax_comments_read",
    args: inThread,
    wire: [expectRequest(`GET ${threadRoute}`).respondWith({ thread: createThread() })],
    result: { ...artifactIdentity, threads: [createSummary()], next_cursor: null, note: anyText },
  },
  ...withErrors(
    createThreadCase("a clip, and shows it", { clip_path: "ROOT/clip.png" }, { clip_path: "ROOT/clip.png" }, 1),
    [409, "queue_report", { queue_id: otherId }],
  ),
  createThreadCase(
    "a live page's thread",
    { ...extras, addressed_pending: { harness: "pi", at: timestamp } },
    { ...extras, addressed_pending: true },
  ),
  createThreadCase(
    "a withheld thread",
    { ...withheld, anchor: null, comments: [{ ...createComment(viewerCommentId), body: null, withheld: true }] },
    {
      ...withheld,
      anchor: { ...unset, kind: null, file: null, area: null, summary: null },
      comments: [{ ...createCommentResult(viewerCommentId), body: null, withheld: true }],
    },
  ),
  createAnchorCase(
    "the whole artifact",
    { kind: "artifact", file: "" },
    { file: expect.any(String), summary: "the whole artifact" },
  ),
  createAnchorCase(
    "a custom anchor in another file",
    { kind: "custom", custom_name: "bar-3", file: "q4.html" },
    { summary: "q4.html › custom:bar-3" },
  ),
  createAnchorCase(
    "an area",
    { kind: "area", selector: "svg", area: { x: 0, y: 0, w: 0.456, h: 0.001 } },
    { summary: "area in svg (46% × <1%)" },
  ),
  createAnchorCase(
    "a long quote",
    { kind: "range", selector: "p", quote: `«${"😀".repeat(200)}` },
    { quote: `«${"😀".repeat(199)}…`, summary: `p  «"${"😀".repeat(119)}…»` },
  ),
  {
    title: "reads from another Clax, and acknowledges nothing",
    tool: "clax_comments_read",
    args: { url_or_id: remoteUrl },
    wire: [
      createRemoteResolution(),
      expectRequest(`GET ${remoteArtifactRoute}/threads?include_resolved=false`).respondWith({
        threads: [createThread({ withheld: { count: 2 } })],
        next_cursor: null,
      }),
    ],
    result: {
      artifact_id: remoteArtifactId,
      url: remoteUrl,
      remote,
      threads: [createSummary({ withheld: { count: 2 } })],
      next_cursor: null,
      note: anyText,
      withheld_comments: { count: 2, note: anyText },
    },
  },
  createRejectionCase("a thread_id that is not a ULID", "clax_comments_read", { ...page, thread_id: "../1" }),
];

const reply = { ...inThread, text: "Done." };
const replyBody = { body: "Done.", author_kind: "agent" };
const replied = { comment: createComment(agentCommentId, "agent"), thread: createThread() };
const guidance = { guidance: "This thread was not sent to an agent." };
const idempotencyHeader = { "idempotency-key": expect.stringMatching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/) };
const remoteThread = { url_or_id: remoteUrl, thread_id: threadId };
const remoteThreadRoute = `${remoteArtifactRoute}/threads/${threadId}`;
const resolve = expectRequest(`POST ${threadRoute}/resolve`, { as: "agent" });
const resolved = { thread: createThread({ status: "resolved" }) };
const threadLookup = expectRequest(`GET ${threadRoute}`).respondWith({ thread: createThread() });
const createHandoffExchange = (body: object) =>
  expectRequest(`POST ${sessionRoute}/threads/${threadId}/handoff`, body).respondWith({ thread: createThread() });

const writes: Case[] = [
  ...withErrors(
    {
      title: "replies",
      tool: "clax_comments_reply",
      args: { ...reply, addressed: false },
      wire: [expectRequest(`POST ${threadRoute}/comments`, replyBody).respondWith(replied, 201)],
      result: { thread_id: threadId, replied: true, comment_id: agentCommentId },
    },
    [400, "invalid_comment"],
    [409, "thread_taken", { taken_by: "shop" }],
    [409, "thread_unlinked"],
  ),
  {
    title: "marks a live page's thread as addressed",
    tool: "clax_comments_reply",
    args: { ...reply, addressed: true },
    wire: [
      expectRequest(`POST ${threadRoute}/comments`, { ...replyBody, addressed: true }).respondWith(
        { ...replied, addressed: "pending" },
        201,
      ),
    ],
    result: { thread_id: threadId, replied: true, comment_id: agentCommentId, addressed: "pending" },
  },
  {
    title: "returns guidance on a thread that was not sent",
    tool: "clax_comments_reply",
    args: reply,
    wire: [expectRequest(`POST ${threadRoute}/comments`, replyBody).respondWith(guidance)],
    result: { thread_id: threadId, replied: false, ...guidance },
  },
  {
    title: "replies on another Clax",
    tool: "clax_comments_reply",
    args: { ...reply, ...remoteThread },
    wire: [
      createRemoteResolution(),
      expectRequest(`POST ${remoteThreadRoute}/comments`, replyBody, idempotencyHeader).respondWith(replied, 201),
    ],
    result: { thread_id: threadId, replied: true, comment_id: agentCommentId },
  },
  createRejectionCase("blank text", "clax_comments_reply", { ...reply, text: " \n" }),
  createRejectionCase("a thread_id that is not a ULID", "clax_comments_reply", {
    ...reply,
    thread_id: threadId.toLowerCase(),
  }),
  createRejectionCase(
    "addressed on another Clax",
    "clax_comments_reply",
    { ...reply, ...remoteThread, addressed: true },
    "invalid_args",
    {},
    [createRemoteResolution()],
  ),

  ...withErrors(
    {
      title: "resolves",
      tool: "clax_comments_resolve",
      args: inThread,
      wire: [resolve.respondWith(resolved)],
      result: { thread_id: threadId, resolved: true, status: "resolved" },
    },
    [404, "not_found"],
    [409, "thread_taken", { taken_by: "shop" }],
  ),
  {
    title: "returns guidance on a thread that was not sent",
    tool: "clax_comments_resolve",
    args: inThread,
    wire: [resolve.respondWith(guidance)],
    result: { thread_id: threadId, resolved: false, ...guidance },
  },
  {
    title: "resolves on another Clax",
    tool: "clax_comments_resolve",
    args: remoteThread,
    wire: [
      createRemoteResolution(),
      expectRequest(`POST ${remoteThreadRoute}/resolve`, { as: "agent" }, idempotencyHeader).respondWith(resolved),
    ],
    result: { thread_id: threadId, resolved: true, status: "resolved" },
  },
  createRejectionCase("a thread_id that is not a ULID", "clax_comments_resolve", { ...page, thread_id: "" }),

  ...withErrors(
    {
      title: "hands a thread to an agent",
      tool: "clax_comments_handoff",
      args: { ...inThread, to: "shop" },
      wire: [threadLookup, createHandoffExchange({ to: "shop" })],
      result: { ...artifactIdentity, released: false, thread: createSummary(), note: anyText },
    },
    [400, "unknown_agent"],
  ),
  {
    title: "releases a thread",
    tool: "clax_comments_handoff",
    args: inThread,
    wire: [threadLookup, createHandoffExchange({})],
    result: { ...artifactIdentity, released: true, thread: createSummary(), note: anyText },
  },
  {
    title: "stops at another artifact's thread",
    tool: "clax_comments_handoff",
    args: inThread,
    wire: [expectRequest(`GET ${threadRoute}`).failWith(404, "not_found")],
    error: createErrorBody("not_found"),
  },
  {
    title: "hands off on another Clax",
    tool: "clax_comments_handoff",
    args: { ...remoteThread, to: "shop" },
    wire: [
      createRemoteResolution(),
      expectRequest(`POST ${remoteThreadRoute}/handoff`, { to: "shop" }).respondWith({ thread: createThread() }),
    ],
    result: {
      artifact_id: remoteArtifactId,
      url: remoteUrl,
      remote,
      released: false,
      thread: createSummary(),
      note: anyText,
    },
  },
  createRejectionCase("a blank name", "clax_comments_handoff", { ...inThread, to: " " }),
];

const createWatchResponse = (replies_armed: boolean) => ({
  watch: { session_id: sessionId, artifact_id: artifactId, replies_armed, created_at: timestamp },
});
const armed = { watching: true, replies_armed: true, wake: armedWake };
const off = { watching: false, replies_armed: false };
const remoteWatch = { remote: "r1", artifact_id: remoteArtifactId, url: remoteUrl };
const site = { name: "shop", joined: true };
const createWatchCase = (title: string, args: object, wire: Case["wire"], result: object): Case => ({
  title,
  tool: "clax_watch",
  args,
  wire,
  result,
});

const watch: Case[] = [
  ...withErrors(
    createWatchCase(
      "watches",
      page,
      [
        expectRequest(`PUT ${sessionRoute}/watches/${artifactId}`, { replies_armed: true }).respondWith(
          createWatchResponse(true),
        ),
      ],
      {
        ...artifactIdentity,
        ...armed,
      },
    ),
    [404, "not_found"],
  ),
  createWatchCase(
    "watches without waking",
    { ...page, replies: false },
    [
      expectRequest(`PUT ${sessionRoute}/watches/${artifactId}`, { replies_armed: false }).respondWith(
        createWatchResponse(false),
      ),
    ],
    {
      ...artifactIdentity,
      watching: true,
      replies_armed: false,
      wake: { when_idle: false, via: null, sure: true, reason: expect.any(String), do: anyText },
    },
  ),
  createWatchCase(
    "stops watching",
    { ...page, on: false },
    [expectRequest(`DELETE ${sessionRoute}/watches/${artifactId}`).respondWith()],
    {
      ...artifactIdentity,
      ...off,
    },
  ),
  ...withErrors(
    createWatchCase(
      "watches a dev server",
      { url_or_id: devUrl },
      [
        pageResolution,
        expectRequest(`PUT ${sessionRoute}/live-watches`, { url: devUrl, replies_armed: true }).respondWith({
          live_watch: { origin: "http://localhost:5173", path: "/cart", scope: `${devUrl}/*`, replies_armed: true },
          page: livePage,
          site: { ...site, origins: [{ origin: "http://localhost:5173", joined_at: timestamp }] },
          covered: [artifactId],
        }),
      ],
      {
        ...artifactIdentity,
        page_url: devUrl,
        scope: `${devUrl}/*`,
        site: { ...site, origins: ["http://localhost:5173"] },
        ...armed,
      },
    ),
    [400, "own_origin"],
  ),
  createWatchCase(
    "stops watching a dev server",
    { url_or_id: devUrl, on: false },
    [
      pageResolution,
      expectRequest(`DELETE ${sessionRoute}/live-watches?url=${devUrl}`).respondWith({
        page_url: devUrl,
        removed: true,
      }),
    ],
    { page_url: devUrl, ...off },
  ),
  createWatchCase(
    "watches on another Clax",
    { url_or_id: remoteUrl },
    [
      createRemoteResolution(),
      expectRequest(`PUT ${sessionRoute}/remote-watches`, { ...remoteWatch, replies_armed: true }).respondWith({
        ...createWatchResponse(true),
        mirror: artifactId,
        ...remoteWatch,
        remote,
      }),
    ],
    { artifact_id: remoteArtifactId, url: remoteUrl, remote, ...armed },
  ),
  createWatchCase(
    "stops watching on another Clax",
    { url_or_id: remoteUrl, on: false },
    [createRemoteResolution(), expectRequest(`DELETE ${sessionRoute}/remote-watches`, remoteWatch).respondWith()],
    {
      artifact_id: remoteArtifactId,
      url: remoteUrl,
      remote,
      ...off,
    },
  ),
];

const createWaitCase = (title: string, args: object, query: string, response = {}, rest: Partial<Case> = {}): Case => ({
  title,
  tool: "clax_wait_for_feedback",
  args,
  wire: [
    ...(rest.wire ?? []),
    expectRequest(`GET ${sessionRoute}/feedback?tier=wait&${query}`).respondWith({
      ...noFeedback,
      waited_s: 600,
      ...response,
    }),
  ],
  result: { waited_s: 600, call_again: true, ...rest.result },
  trailer: rest.trailer,
  images: rest.images,
});
const feedback = [
  { thread_id: threadId, comment_id: viewerCommentId, ...artifactIdentity, clip_path: "ROOT/clip.png", body: "Bigger" },
];
const createFeedbackCase = (title: string, lists: object, call_again: boolean, images = 0) =>
  createWaitCase(
    title,
    {},
    "wait=5",
    { ...lists, text: "[clax] News" },
    { result: { ...lists, call_again }, trailer: "---\n[clax] News", images },
  );

const wait: Case[] = [
  ...withErrors(createWaitCase("polls for 5 s at a time", {}, "wait=5"), [429, "limit_reached"]),
  createWaitCase("waits at least 1 s, on one page", { ...page, timeout_s: 0 }, `wait=1&artifact=${artifactId}`),
  createWaitCase("waits at most 600 s", { timeout_s: 601 }, "wait=5"),
  createWaitCase(
    "polls again for the remaining time",
    { timeout_s: 7 },
    "wait=2",
    { waited_s: 2 },
    {
      wire: [
        expectRequest(`GET ${sessionRoute}/feedback?tier=wait&wait=5`).respondWith({ ...noFeedback, waited_s: 5 }),
      ],
      result: { waited_s: 7 },
    },
  ),
  createFeedbackCase("returns a comment with its clip", { feedback }, false, 1),
  createFeedbackCase("returns a late answer", { answers: [{ id: otherId }] }, false),
  createFeedbackCase("returns a placeholder", { withheld: [{ thread_id: threadId, count: 1 }] }, false),
  createFeedbackCase("sets call_again after a note", { notes: ["Your watches are back."] }, true),
  createWaitCase(
    "waits on the mirror of another Clax's page",
    { url_or_id: remoteUrl },
    `wait=5&artifact=${artifactId}`,
    {},
    { wire: [createRemoteResolution({ mirror: artifactId })] },
  ),
  createRejectionCase(
    "such a page without a mirror",
    "clax_wait_for_feedback",
    { url_or_id: remoteUrl },
    "not_watching",
    {},
    [createRemoteResolution()],
  ),
];

const workingRoute = `${sessionRoute}/working/${artifactId}`;
const mark = { message: "Resizing", thread_ids: [threadId] };
const record = {
  key: otherId,
  agent: "a_1",
  harness: "pi",
  ...mark,
  started_at: timestamp,
  last_heartbeat: timestamp,
  session_id: sessionId,
};
const marked = {
  ...artifactIdentity,
  working: true,
  ...mark,
  started_at: timestamp,
  expires_in_s: 120,
  message_truncated: false,
};
const createWorkingCase = (title: string, args: object, exchange: Case["poll"], result: object): Case => ({
  title,
  tool: "clax_working",
  args: { ...page, ...args },
  wire: [exchange],
  result,
});

const working: Case[] = [
  ...withErrors(
    createWorkingCase(
      "marks threads",
      mark,
      expectRequest(`PUT ${workingRoute}`, mark).respondWith({ working: record, message_truncated: false }),
      marked,
    ),
    [400, "unknown_thread"],
    [400, "thread_not_open"],
  ),
  createWorkingCase(
    "sends no field that is unset",
    { background: false },
    expectRequest(`PUT ${workingRoute}`, {}).respondWith({ working: record, message_truncated: false }),
    marked,
  ),
  createWorkingCase(
    "marks background work",
    { ...mark, background: true },
    expectRequest(`PUT ${workingRoute}`, { ...mark, background: true }).respondWith({
      working: { ...record, background_thread_ids: [threadId] },
      message_truncated: true,
    }),
    { ...marked, background_thread_ids: [threadId], expires_in_s: 3600, message_truncated: true },
  ),
  createWorkingCase(
    "clears the mark",
    { done: true },
    expectRequest(`DELETE ${workingRoute}`).respondWith({ cleared: true, working: null }),
    {
      ...artifactIdentity,
      working: false,
      cleared: true,
    },
  ),
  createWorkingCase(
    "clears some threads",
    { done: true, thread_ids: [threadId, otherId] },
    expectRequest(`DELETE ${workingRoute}?thread_ids=${threadId},${otherId}`).respondWith({
      cleared: true,
      working: record,
    }),
    { ...artifactIdentity, working: true, cleared: true },
  ),
  createRejectionCase("21 threads", "clax_working", { ...page, thread_ids: Array(21).fill(threadId) }),
  createRejectionCase("a thread that is not a ULID", "clax_working", { ...page, thread_ids: ["1"] }),
  createRejectionCase("background without threads", "clax_working", { ...page, background: true, thread_ids: [] }),
  createRejectionCase("background with done", "clax_working", { ...page, ...mark, background: true, done: true }),
];

const draftRoute = `${sessionRoute}/drafts/${artifactId}`;
const drafted = {
  draft: { artifact_id: artifactId, base_version: 1, paths: ["index.html"], note: null, updated_at: timestamp },
  note_truncated: false,
};
const drafting = {
  ...artifactIdentity,
  drafting: true,
  base_version: 1,
  paths: ["index.html"],
  note: null,
  note_truncated: false,
  expires_in_s: 120,
};
const putDraft = expectRequest(`PUT ${draftRoute}`, {
  files: { "index.html": { content: "<p>", encoding: "utf8" } },
  note: "Half",
  if_version: 1,
});
const draftArgs = { ...page, html: "<p>", note: "Half", if_version: 1 };

const draft: Case[] = [
  ...withErrors(
    {
      title: "shows a draft",
      tool: "clax_draft",
      args: draftArgs,
      wire: [putDraft.respondWith(drafted)],
      result: drafting,
    },
    [429, "rate_limited", { retry_after_ms: 400 }],
    [429, "limit_reached"],
  ),
  {
    title: "drafts other files alone",
    tool: "clax_draft",
    args: { ...page, files: { "a.js": { path: "site/app.mjs" }, "b.js": null } },
    wire: [
      expectRequest(`PUT ${draftRoute}`, {
        files: { "a.js": { content: "go();", encoding: "utf8" }, "b.js": null },
      }).respondWith(drafted),
    ],
    result: drafting,
  },
  {
    title: "describes the current version on a conflict",
    tool: "clax_draft",
    args: draftArgs,
    wire: [
      putDraft.failWith(409, "conflict", { current: 2 }),
      expectRequest(`GET ${artifactRoute}`).respondWith(createHistory(2)),
    ],
    error: createErrorBody("conflict", {
      current: 2,
      current_version: {
        n: 2,
        label: null,
        created_at: timestamp,
        files: ["index.html"],
        url: `${baseUrl}/a/${artifactId}/v/2`,
      },
      hint: anyText,
    }),
  },
  {
    title: "ends a draft",
    tool: "clax_draft",
    args: { ...page, done: true },
    wire: [expectRequest(`DELETE ${draftRoute}`).respondWith({ ended: true })],
    result: { ...artifactIdentity, drafting: false, ended: true },
  },
  createRejectionCase("done with content", "clax_draft", { ...page, done: true, html: "" }),
  createRejectionCase("both html and file_path", "clax_draft", { ...page, html: "a", file_path: "site/page.HTML" }),
  createRejectionCase("index.html in files", "clax_draft", { ...page, files: { "index.html": null } }),
  createRejectionCase("no file at all", "clax_draft", { ...page, files: {} }),
  createRejectionCase(
    "a draft over 1 MiB before sending it",
    "clax_draft",
    { ...page, file_path: "big/over-1.html" },
    "too_large",
  ),
];

export default [...read, ...writes, ...watch, ...wait, ...working, ...draft];
