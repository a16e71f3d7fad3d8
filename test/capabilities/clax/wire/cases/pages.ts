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
  timestamp,
  withErrors,
} from "../case.ts";
import {
  createArtifact,
  createHistory,
  createRemoteResolution,
  createTag,
  createVersion,
  remote,
  remoteArtifactId,
  remoteArtifactRoute,
  remoteUrl,
} from "../records.ts";

export const projectFiles = { "media/logo.png": pngBytes, "media/rows.csv": "a,b\n" };

function createReadCase(title: string, args: object, type: string, bytes: Buffer, fields: object): Case {
  const files = { "a b/é(1).x": { content_type: type, size: bytes.length } };
  return {
    title,
    tool: "clax_read",
    args: { ...page, path: "a b/é(1).x", ...args },
    wire: [
      expectRequest(`GET ${artifactRoute}`).respondWith(createHistory(1, artifactId, { files })),
      expectRequest(`GET ${artifactRoute}/versions/1/files/a%20b/%C3%A9%281%29.x`).respondWith(bytes),
    ],
    result: {
      artifact_id: artifactId,
      version: 1,
      path: "a b/é(1).x",
      content_type: type,
      size: bytes.length,
      ...fields,
    },
  };
}

const index = { path: "index.html", content_type: "text/html", truncated: false, size: 11, content: "<h1>Hi</h1>" };
const createIndexExchange = (route: string, n: number) =>
  expectRequest(`GET ${route}/versions/${n}/files/index.html`).respondWith(Buffer.from("<h1>Hi</h1>"));
const threeVersions = expectRequest(`GET ${artifactRoute}`).respondWith(createHistory(3));

export const createReadVersionCase = (title: string, args: object, n: number, resolving = []): Case => ({
  title,
  tool: "clax_read",
  args,
  wire: [...resolving, threeVersions, createIndexExchange(artifactRoute, n)],
  result: { artifact_id: artifactId, version: n, ...index },
});

const read: Case[] = [
  ...withErrors(createReadVersionCase("reads the current index.html", page, 3), [404, "not_found"]),
  createReadVersionCase(
    "prefers the argument's version to the URL's",
    { url_or_id: `${artifactIdentity.url}/v/2`, version: 1 },
    1,
  ),
  createReadCase("drops a split character", { max_bytes: 4 }, "Application/JSON; charset=utf-8", Buffer.from("ab€"), {
    truncated: true,
    content: "ab",
  }),
  createReadCase("replaces invalid bytes", { max_bytes: 3 }, "image/svg+xml", Buffer.of(0x61, 0xff, 0x62), {
    truncated: false,
    content: "a\uFFFDb",
  }),
  createReadCase("returns binary content as base64", {}, "image/png", Buffer.of(0, 1), {
    truncated: false,
    content_base64: "AAE=",
  }),
  createReadCase("leaves out binary content over 200000 bytes", {}, "image/png", Buffer.alloc(200_001), {
    truncated: true,
  }),
  createRejectionCase("an unlisted version", "clax_read", { ...page, version: 4 }, "not_found", {}, [threeVersions]),
  createRejectionCase("an unlisted file", "clax_read", { ...page, path: "constructor" }, "not_found", {}, [
    threeVersions,
  ]),
  {
    title: "asks for a file that may be withheld",
    tool: "clax_read",
    args: { ...page, path: "theirs.js" },
    wire: [
      expectRequest(`GET ${artifactRoute}`).respondWith(createHistory(1, artifactId, { files_withheld: 1 })),
      expectRequest(`GET ${artifactRoute}/versions/1/files/theirs.js`).failWith(403, "withheld", { authors: ["u_1"] }),
    ],
    error: createErrorBody("withheld", { authors: ["u_1"] }),
  },
  {
    title: "reads from another Clax, and counts its withheld comments",
    tool: "clax_read",
    args: { url_or_id: remoteUrl },
    wire: [
      createRemoteResolution({ version: 1 }),
      expectRequest(`GET ${remoteArtifactRoute}`).respondWith(createHistory(2, remoteArtifactId)),
      createIndexExchange(remoteArtifactRoute, 1),
      expectRequest(`GET ${remoteArtifactRoute}/threads?include_resolved=false`).respondWith({
        threads: [{ withheld: { count: 2 } }, {}, { withheld: { count: 1 } }],
        next_cursor: null,
      }),
    ],
    result: {
      artifact_id: remoteArtifactId,
      version: 1,
      ...index,
      url: remoteUrl,
      remote,
      withheld_comments: { count: 3, note: anyText },
    },
  },
];

const otherOwnerArtifactId = "th31r5000000";
const tags = [createTag("t_0000000002", "Q4"), createTag("t_0000000001", "Design")];
const gallery = {
  artifacts: [
    createArtifact({ id: otherOwnerArtifactId, pinned: true, owner_session_id: null, owner_live: false }),
    createArtifact({ current_version: 3, tags }),
    createArtifact({ id: "000000000001" }),
  ],
};
const createRow = (id: string, fields = {}) => ({
  id,
  url: `${baseUrl}/a/${id}`,
  title: "Launch plan",
  version: 1,
  pinned: false,
  tags: [],
  updated_at: timestamp,
  owner_session_id: sessionId,
  ...fields,
});
const ownRow = createRow(artifactId, { version: 3, tags: ["Design", "Q4"] });
const createListCase = (title: string, args: object, query: string, artifacts: object[], paging = {}): Case => ({
  title,
  tool: "clax_list",
  args,
  wire: [expectRequest(`GET /api/artifacts${query}`).respondWith(gallery)],
  result: { artifacts, ...paging },
});

const createPinCases = (tool: string, pinned: boolean) =>
  withErrors(
    {
      title: `sets pinned to ${pinned}`,
      tool,
      args: page,
      wire: [expectRequest(`PATCH ${artifactRoute}`, { pinned }).respondWith({ artifact: createArtifact({ pinned }) })],
      result: { artifact_id: artifactId, pinned },
    },
    [403, "admin_only"],
  );

const forkId = "f0rk00000000";
const forked_from = { artifact_id: artifactId, version: 2, title: "Launch plan" };
const createForkCase = (title: string, args: object, body: object): Case => ({
  title,
  tool: "clax_fork",
  args,
  wire: [
    expectRequest(`POST ${artifactRoute}/fork`, body).respondWith(
      {
        artifact: createArtifact({ id: forkId, forked_from }),
        version: createVersion(1, { artifact_id: forkId }),
        url: `/a/${forkId}`,
      },
      201,
    ),
  ],
  result: { artifact_id: forkId, url: `${baseUrl}/a/${forkId}`, version: 1, title: "Launch plan", forked_from },
});

const assetId = "01JA00000000000000000ASSET";
const expectUpload = (filename: string, bytes: Buffer) =>
  expectRequest(
    `POST ${artifactRoute}/assets`,
    { partHeaders: `Content-Disposition: form-data; name="file"; filename="${filename}"`, bytes },
    { "content-type": expect.stringMatching(/^multipart\/form-data; boundary=/) },
  );
const logo = expectUpload("logo.png", pngBytes);
const rows = expectUpload("rows.csv", Buffer.from("a,b\n"));
const stored = { id: assetId, content_type: "image/png", size: 70 };
const createAssetResponse = (url: string) => ({
  asset: { ...stored, artifact_id: artifactId, ext: "png", created_at: timestamp },
  url,
});

const assets: Case[] = [
  {
    title: "uploads file_path first, and completes each kind of URL",
    tool: "clax_asset_upload",
    args: { ...page, file_paths: ["media/rows.csv", "@media/rows.csv"], file_path: "media/logo.png" },
    wire: [
      logo.respondWith(createAssetResponse(`/_clax/blob/${assetId}`), 201),
      rows.respondWith(createAssetResponse(`/_blob/${assetId}`), 201),
      rows.respondWith(createAssetResponse("https://cdn.example/a"), 201),
    ],
    result: {
      assets: [
        { ...stored, url: `http://${artifactId}.localhost:PORT/_clax/blob/${assetId}` },
        { ...stored, url: `${baseUrl}/_blob/${assetId}` },
        { ...stored, url: "https://cdn.example/a" },
      ],
    },
  },
  {
    title: "reports which file failed, and which were uploaded",
    tool: "clax_asset_upload",
    args: { ...page, file_paths: ["media/logo.png", "./media/rows.csv", "media/logo.png"] },
    wire: [logo.respondWith(createAssetResponse("https://cdn.example/a"), 201), rows.failWith(400, "unsupported_type")],
    error: createErrorBody("unsupported_type", {
      path: "./media/rows.csv",
      uploaded: [{ ...stored, url: "https://cdn.example/a" }],
    }),
  },
  createRejectionCase("no path", "clax_asset_upload", { ...page, file_paths: [] }),
  createRejectionCase(
    "all if one is missing",
    "clax_asset_upload",
    { ...page, file_paths: ["media/logo.png", "none.png"] },
    "file_unreadable",
    {
      path: expect.stringMatching(/[\\/]none\.png$/),
    },
  ),
  createRejectionCase(
    "all if one is over 20 MiB before sending it",
    "clax_asset_upload",
    { ...page, file_paths: ["media/logo.png", "big/over-20.png"] },
    "asset_too_large",
  ),
];

const session = { id: sessionId, harness: "pi", name: "planner", name_source: "agent" };
const sessionDetails = {
  session,
  push: { tier: "inject", available: true, reason: null },
  person: { public_id: "u_1", name: null, owner: true },
  rights: [{ type: "clax-artifacts", actions: ["*"] }],
};
const watches = [{ session_id: sessionId, artifact_id: artifactId, replies_armed: true, created_at: timestamp }];
const createHealthExchange = (version: string) =>
  expectRequest("GET /healthz").respondWith({ version, pid: 1, started_at: timestamp, commit: null, build: null });
const daemon = { daemon_url: baseUrl, harness: "pi", binary: { path: null, version: null, error: anyText } };

const status: Case[] = [
  {
    title: "renames the agent, and describes the session",
    tool: "clax_status",
    args: { name: "planner" },
    wire: [
      expectRequest(`PATCH ${sessionRoute}`, { name: "planner" }).respondWith({ session }),
      createHealthExchange("0.15.0"),
      expectRequest(`GET ${sessionRoute}/watches`).respondWith({ watches }),
      expectRequest(`GET ${sessionRoute}`).respondWith(sessionDetails),
    ],
    result: { ...daemon, version: "0.15.0", name: "planner", ...sessionDetails, watches },
  },
  {
    title: "reports a different daemon version, and omits the fields of failed requests",
    tool: "clax_status",
    args: {},
    wire: [
      createHealthExchange("0.6.0"),
      expectRequest(`GET ${sessionRoute}/watches`).failWith(500, "internal"),
      expectRequest(`GET ${sessionRoute}`).failWith(500, "internal"),
    ],
    result: {
      ...daemon,
      version: "0.6.0",
      daemon_version: "0.6.0",
      watches: [],
      name: null,
      session: null,
      person: null,
      rights: null,
      push: null,
    },
  },
  {
    title: "returns 409 name_taken",
    tool: "clax_status",
    args: { name: "shop" },
    wire: [expectRequest(`PATCH ${sessionRoute}`, { name: "shop" }).failWith(409, "name_taken")],
    error: createErrorBody("name_taken"),
  },
];

export default [
  ...read,
  ...withErrors(
    createListCase("lists every page", {}, "", [
      createRow(otherOwnerArtifactId, { pinned: true, owner_session_id: null }),
      ownRow,
      createRow("000000000001"),
    ]),
    [500, "corrupt"],
  ),
  createListCase(
    "sends tags, then filters by owner, then applies the limit",
    { tags: ["Q4", "R&D"], scope: "mine", limit: 1 },
    "?tag=Q4&tag=R%26D",
    [ownRow],
    { total: 2, next_cursor: "1" },
  ),
  createListCase("takes a limit of 0", { limit: 0 }, "", [], { total: 3, next_cursor: "0" }),
  ...withErrors(
    {
      title: "deletes",
      tool: "clax_delete",
      args: page,
      wire: [expectRequest(`DELETE ${artifactRoute}`).respondWith()],
      result: { artifact_id: artifactId, deleted: true },
    },
    [404, "not_found"],
  ),
  ...createPinCases("clax_pin", true),
  ...createPinCases("clax_unpin", false),
  ...withErrors(
    {
      title: "sends both lists",
      tool: "clax_tag",
      args: { ...page, add: ["Q4"] },
      wire: [
        expectRequest(`PATCH ${artifactRoute}/tags`, { add: ["Q4"], remove: [] }).respondWith({
          artifact_id: artifactId,
          tags,
          changed: true,
        }),
      ],
      result: { artifact_id: artifactId, tags: ["Design", "Q4"], changed: true },
    },
    [400, "unknown_tag"],
    [400, "too_many_tags"],
  ),
  createRejectionCase("two empty lists", "clax_tag", { ...page, remove: [] }),
  ...withErrors(
    {
      title: "lists the tags",
      tool: "clax_tags",
      args: {},
      wire: [
        expectRequest("GET /api/tags").respondWith({
          tags: [{ ...tags[0], description: null, created_at: timestamp, updated_at: timestamp, count: 2 }],
          colours: ["gray"],
          may_manage: false,
        }),
      ],
      result: { tags: [{ name: "Q4", colour: "gray", description: null, count: 2 }] },
    },
    [408, "timeout"],
  ),
  ...withErrors(createForkCase("forks the current version", page, {}), [400, "too_many_assets"], [400, "live_page"]),
  createForkCase("forks the URL's version", { url_or_id: `${artifactIdentity.url}/v/2` }, { version: 2 }),
  createForkCase(
    "prefers the argument's version",
    { url_or_id: `${artifactIdentity.url}/v/1`, version: 2 },
    { version: 2 },
  ),
  ...withErrors(
    {
      title: "asks for no sign-in link under CLAX_NO_OPEN",
      tool: "clax_open",
      args: page,
      wire: [threeVersions],
      result: { url: artifactIdentity.url, opened: false },
    },
    [404, "not_found"],
  ),
  {
    title: "returns another Clax's own URL",
    tool: "clax_open",
    args: { url_or_id: remoteUrl },
    wire: [
      createRemoteResolution(),
      expectRequest(`GET ${remoteArtifactRoute}`).respondWith(createHistory(1, remoteArtifactId)),
    ],
    result: { url: remoteUrl, opened: false, remote },
  },
  ...assets,
  ...status,
] satisfies Case[];
