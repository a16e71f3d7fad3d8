import { expect } from "vitest";
import {
  anyText,
  baseUrl,
  type Case,
  createRejectionCase,
  type Exchange,
  expectRequest,
  pngBytes,
  timestamp,
  withErrors,
} from "../case.ts";
import { armedWake } from "../records.ts";

const queueId = "01JA00000000000000000000QE";
const reportId = "01JA00000000000000000000RP";
const reopeningId = "01JA00000000000000000000C4";
const queueRoute = `/api/queues/${queueId}`;
const reportRoute = `${queueRoute}/reports/${reportId}`;
const ids = { queue: queueId, report_id: reportId };

const report = {
  id: reportId,
  queue_id: queueId,
  status: "open",
  state: "open",
  has_clip: false,
  comments: [],
  claim: null,
  created_at: timestamp,
};
const lease = { lease_id: "01JA000000000000000000000F", expires_at: timestamp, fence: 1, report };

/** Most queue tools return the daemon's response unchanged. */
const createPassThroughCase = (title: string, tool: string, args: object, exchange: Exchange): Case => ({
  title,
  tool: `clax_queue_${tool}`,
  args,
  wire: [exchange],
  result: exchange.response,
});

const none = { reports: [], next: null };
const release = { id: "r7", version: "1.2.0" };

const list: Case[] = [
  createPassThroughCase(
    "lists the queues",
    "list",
    {},
    expectRequest("GET /api/queues").respondWith({ queues: [{ id: queueId, name: "Shop", role: "triage" }] }),
  ),
  ...withErrors(
    {
      title: "lists active reports, with a context summary",
      tool: "clax_queue_list",
      args: { queue: queueId },
      wire: [
        expectRequest(`GET ${queueRoute}/reports?state=active`).respondWith({
          reports: [
            {
              ...report,
              context: { v: 1, captured_at: timestamp, release, flags: {}, capture: { mode: "area", method: "dom" } },
            },
            { ...report, context: { v: 1, captured_at: timestamp } },
            report,
          ],
          next: reportId,
        }),
      ],
      result: {
        reports: [
          { ...report, context_summary: { release, captured_at: timestamp, mode: "area" } },
          { ...report, context_summary: { release: null, captured_at: timestamp, mode: null } },
          { ...report, context_summary: null },
        ],
        next: reportId,
      },
    },
    [404, "not_a_member"],
  ),
  createPassThroughCase(
    "sends a state",
    "list",
    { queue: queueId, state: "fix_proposed" },
    expectRequest(`GET ${queueRoute}/reports?state=fix_proposed`).respondWith(none),
  ),
  createPassThroughCase(
    "sends no state for all",
    "list",
    { queue: queueId, state: "all", cursor: reportId },
    expectRequest(`GET ${queueRoute}/reports?cursor=${reportId}`).respondWith(none),
  ),
  createRejectionCase("a state without a queue", "clax_queue_list", { state: "open" }),
  createRejectionCase("a cursor without a queue", "clax_queue_list", { cursor: reportId }),
  createRejectionCase("a queue that is not a ULID", "clax_queue_list", { queue: "Shop" }),
];

const fix = {
  summary: "Keeps the cart",
  url: "https://git.example/1",
  commit: "abc",
  release: "1.2.1",
  verify_url: "https://shop.example",
  verify_after: "noon",
};

const triage: Case[] = [
  ...withErrors(
    createPassThroughCase("claims", "claim", ids, expectRequest(`POST ${reportRoute}/claim`, {}).respondWith(lease)),
    [409, "thread_taken", { taken_by: "shop" }],
    [409, "not_claimable"],
  ),
  createRejectionCase("a report_id that is not a ULID", "clax_queue_claim", { ...ids, report_id: "../1" }),
  ...withErrors(
    createPassThroughCase("renews", "renew", ids, expectRequest(`POST ${reportRoute}/renew`, {}).respondWith(lease)),
    [409, "lease_lost"],
  ),
  ...withErrors(
    createPassThroughCase(
      "releases",
      "release",
      ids,
      expectRequest(`POST ${reportRoute}/release`, {}).respondWith({ report }),
    ),
    [409, "claim_required"],
  ),
  ...withErrors(
    createPassThroughCase(
      "replies",
      "reply",
      { ...ids, body: "On it" },
      expectRequest(`POST ${reportRoute}/comments`, { body: "On it" }).respondWith(
        { comment: { id: reopeningId }, report },
        201,
      ),
    ),
    [400, "invalid_comment"],
  ),
  createRejectionCase("a blank body", "clax_queue_reply", { ...ids, body: " " }),
  ...withErrors(
    createPassThroughCase(
      "leaves the reason to the daemon",
      "resolve",
      ids,
      expectRequest(`POST ${reportRoute}/resolve`, {}).respondWith({ report }),
    ),
    [409, "lease_lost"],
  ),
  createPassThroughCase(
    "gives a reason",
    "resolve",
    { ...ids, reason: "wontfix" },
    expectRequest(`POST ${reportRoute}/resolve`, { reason: "wontfix" }).respondWith({ report }),
  ),
  ...withErrors(
    createPassThroughCase(
      "proposes a fix",
      "fix",
      { ...ids, ...fix },
      expectRequest(`POST ${reportRoute}/fix`, fix).respondWith({ report }),
    ),
    [400, "invalid_fix"],
    [400, "verify_url_required"],
  ),
  createPassThroughCase(
    "sends no field that is unset",
    "fix",
    { ...ids, summary: "Done" },
    expectRequest(`POST ${reportRoute}/fix`, { summary: "Done" }).respondWith({ report }),
  ),
  createRejectionCase("a blank summary", "clax_queue_fix", { ...ids, summary: "\n" }),
  ...withErrors(
    {
      title: "watches",
      tool: "clax_queue_watch",
      args: { queue: queueId },
      wire: [expectRequest(`POST ${queueRoute}/watch`, expect.toBeOneOf([undefined, {}])).respondWith()],
      result: { queue: queueId, watching: true, wake: armedWake },
    },
    [404, "not_a_member"],
  ),
  {
    title: "stops",
    tool: "clax_queue_watch",
    args: { queue: queueId, stop: true },
    wire: [expectRequest(`DELETE ${queueRoute}/watch`).respondWith()],
    result: { queue: queueId, watching: false },
  },
];

const reportUrl = baseUrl + reportRoute;
const noLinks = { clip_url: null, diagnostics_url: null };
const noDiagnostics = { capture: null, lines: [] };
const lines = [{ at: timestamp, level: "error", kind: "console", text: "cart is undefined" }];
const filed = { ...report, has_clip: true, filing_diagnostics_lines: 3 };
const filedLinks = { clip_url: `${reportUrl}/clip`, diagnostics_url: `${reportUrl}/diagnostics?capture=0` };
const note = { id: "01JA00000000000000000000C5", body: "Empty cart" };
const reopening = { id: reopeningId, body: "Still empty", capture: 1, has_clip: true };
const reopeningAgain = { ...note, capture: 2, diagnostics_lines: 1 };
const reopeningClip = `${reportUrl}/comments/${reopeningId}/clip`;

const tooWide = Buffer.from(pngBytes);
tooWide.writeUInt32BE(4097, 16);

const createUnattachedClipCase = (title: string, exchange: Exchange, expectedReason: RegExp): Case => ({
  title: `shows no clip that ${title}`,
  tool: "clax_queue_get",
  args: ids,
  wire: [expectRequest(`GET ${reportRoute}`).respondWith({ report: { ...report, has_clip: true } }), exchange],
  result: {
    report: { ...report, has_clip: true, ...noLinks, clip_url: `${reportUrl}/clip` },
    diagnostics: noDiagnostics,
    clip: { capture: 0, url: `${reportUrl}/clip`, note: expect.stringMatching(expectedReason) },
    note: anyText,
  },
});
const clip = expectRequest(`GET ${reportRoute}/clip`);

const get: Case[] = [
  ...withErrors(
    {
      title: "gets a bare report",
      tool: "clax_queue_get",
      args: ids,
      wire: [expectRequest(`GET ${reportRoute}`).respondWith({ report })],
      result: { report: { ...report, ...noLinks }, diagnostics: noDiagnostics, clip: null, note: anyText },
    },
    [404, "not_found"],
  ),
  {
    title: "takes the latest diagnostics and the latest clip",
    tool: "clax_queue_get",
    args: ids,
    wire: [
      expectRequest(`GET ${reportRoute}`).respondWith({
        report: { ...filed, comments: [note, reopening, reopeningAgain] },
      }),
      expectRequest(`GET ${reportRoute}/diagnostics?capture=2`).respondWith({ lines }),
      expectRequest(`GET ${reportRoute}/comments/${reopeningId}/clip`).respondWith(pngBytes),
    ],
    result: {
      report: {
        ...filed,
        ...filedLinks,
        comments: [
          note,
          { ...reopening, clip_url: reopeningClip, diagnostics_url: null },
          { ...reopeningAgain, clip_url: null, diagnostics_url: `${reportUrl}/diagnostics?capture=2` },
        ],
      },
      diagnostics: { capture: 2, lines },
      clip: { capture: 1, url: reopeningClip, note: anyText },
      note: anyText,
    },
    images: 1,
  },
  {
    title: "succeeds when the diagnostics and the clip cannot be read",
    tool: "clax_queue_get",
    args: ids,
    wire: [
      expectRequest(`GET ${reportRoute}`).respondWith({ report: filed }),
      expectRequest(`GET ${reportRoute}/diagnostics?capture=0`).failWith(500, "internal"),
      clip.failWith(404, "not_found"),
    ],
    result: {
      report: { ...filed, ...filedLinks },
      diagnostics: { capture: 0, lines: [], note: anyText },
      clip: { capture: 0, url: `${reportUrl}/clip`, note: anyText },
      note: anyText,
    },
  },
  createUnattachedClipCase("is not a PNG", clip.respondWith(Buffer.alloc(64)), /PNG/),
  createUnattachedClipCase("is over 1 MiB", clip.respondWith(Buffer.concat([pngBytes], 1024 * 1024 + 1)), /1 MiB/),
  createUnattachedClipCase("is over 4096 px", clip.respondWith(tooWide), /4096/),
];

const requestRoute = `/api/queue-requests/${reopeningId}`;
const requestFields = { name: "Shop", origins: ["https://shop.example"] };
const createRequest = (status: string) => ({ id: reopeningId, status, queue_id: queueId });
const grant = { id: "G1", name: "Requested by pi" };
const createApprovalCase = (title: string, args: object, fields: object): Case => ({
  title,
  tool: "clax_queue_request",
  args: { request_id: reopeningId, ...args },
  wire: [
    expectRequest(`GET ${requestRoute}?wait=50`).respondWith({ request: createRequest("approved") }),
    expectRequest(`POST ${requestRoute}/take`, {}).respondWith({
      request: createRequest("approved"),
      grant,
      token: "cxq_token",
      private_key: "key",
    }),
  ],
  result: {
    request_id: reopeningId,
    status: "approved",
    request: createRequest("approved"),
    call_again: false,
    grant,
    ...fields,
  },
});

const request: Case[] = [
  {
    title: "asks, and returns while the request is pending",
    tool: "clax_queue_request",
    args: { ...requestFields, timeout_s: 1 },
    wire: [
      expectRequest("POST /api/queue-requests", requestFields).respondWith({ request: createRequest("pending") }, 201),
      expectRequest(`GET ${requestRoute}?wait=1`).respondWith({ request: createRequest("pending") }),
    ],
    result: {
      request_id: reopeningId,
      status: "pending",
      request: createRequest("pending"),
      call_again: true,
      url: `${baseUrl}/inbox?queue_request=${reopeningId}`,
    },
  },
  createApprovalCase("returns the secrets", {}, { token: "cxq_token", private_key: "key", secret: anyText }),
  createApprovalCase(
    "writes the secrets to a file instead",
    { write_env: "ROOT/queue.env" },
    {
      wrote: "ROOT/queue.env",
      variables: ["CLAX_QUEUE", "CLAX_QUEUE_TOKEN", "CLAX_QUEUE_KEY"],
    },
  ),
  createRejectionCase("a relative write_env", "clax_queue_request", { ...requestFields, write_env: ".env" }),
  createRejectionCase("a name without origins", "clax_queue_request", { name: "Shop" }),
];

export default [...list, ...triage, ...get, ...request];
