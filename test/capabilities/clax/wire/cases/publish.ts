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
  threadId,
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
  remoteUrl,
} from "../records.ts";

const tool = "clax_publish";
const mebibyte = 1024 * 1024;
const html = "<h1>Hi</h1>";
const utf8 = (content: string) => ({ content, encoding: "utf8" });
const files = { "index.html": utf8(html) };

export const projectFiles = {
  "site/page.HTML": "\uFEFF<title>Café</title>",
  "site/app.mjs": "go();",
  "site/latin1.txt": Uint8Array.of(0xe9),
  "site/notes.rst": "abc",
  "big/16.bin": new Uint8Array(16 * mebibyte),
  "big/over-20.png": new Uint8Array(20 * mebibyte + 1),
};

const createPublishResponse = (n: number, id = artifactId, artifactFields = {}, versionFields = {}) => ({
  artifact: createArtifact({ id, current_version: n, ...artifactFields }),
  version: createVersion(n, { artifact_id: id, ...versionFields }),
  url: `/a/${id}`,
  note_truncated: false,
});

const createResult = (n: number, id = artifactId, fields = {}) => ({
  artifact_id: id,
  url: `${baseUrl}/a/${id}`,
  version: n,
  title: "Launch plan",
  files: ["index.html"],
  note: null,
  note_truncated: false,
  addressed: [],
  tags: [],
  ...fields,
});

const expectCreate = (body: object) => expectRequest("POST /api/artifacts", body);
const expectUpdate = (id: string, if_version: number) =>
  expectRequest(`POST /api/artifacts/${id}/versions`, { files, if_version });

const createTitleCase = (title: string, page: string, expected: string): Case => ({
  title: `repeats the request for Clax 0.7.1 with a title ${title}`,
  tool,
  args: { html: page },
  wire: [
    expectCreate({ files: { "index.html": utf8(page) } }).failWith(400, "invalid_args"),
    expectCreate({ files: { "index.html": utf8(page) }, title: expected }).respondWith(createPublishResponse(1), 201),
  ],
  result: createResult(1),
});

const tags = [createTag("t_0000000001", "Design"), createTag("t_0000000002", "Q4")];
const tagList = expectRequest("GET /api/tags").respondWith({ tags, colours: ["gray"], may_manage: false });
const plainCreate = expectCreate({ files, title: "Launch plan" });
/** The contract lets a client name a tag either way. */
const addTags = expectRequest(`PATCH ${artifactRoute}/tags`, {
  add: [expect.stringMatching(/^(Design|t_0000000001)$/), expect.stringMatching(/^(Q4|t_0000000002)$/)],
});
const withTags = { html, title: "Launch plan", tags: [" design ", "t_0000000002"] };

const sharedArtifactId = "5h4red000000";
const createSharedReadCase = (title: string, args: object, n: number): Case => ({
  title,
  tool: "clax_read",
  args: { url_or_id: sharedArtifactId, ...args },
  wire: [
    expectRequest(`GET /api/artifacts/${sharedArtifactId}`).respondWith(createHistory(6, sharedArtifactId)),
    expectRequest(`GET /api/artifacts/${sharedArtifactId}/versions/${n}/files/index.html`).respondWith(
      Buffer.from(html),
    ),
  ],
  result: {
    artifact_id: sharedArtifactId,
    version: n,
    path: "index.html",
    content_type: "text/html",
    truncated: false,
    size: 11,
    content: html,
  },
});
const createConflictCase = (title: string): Case => ({
  title,
  tool,
  args: { id: sharedArtifactId, html },
  wire: [
    expectUpdate(sharedArtifactId, 5).failWith(409, "conflict", { current: 6 }),
    expectRequest(`GET /api/artifacts/${sharedArtifactId}`).respondWith(
      createHistory(6, sharedArtifactId, { label: "theirs" }),
    ),
  ],
  error: createErrorBody("conflict", {
    current: 6,
    current_version: {
      n: 6,
      label: "theirs",
      created_at: timestamp,
      files: ["index.html"],
      url: `${baseUrl}/a/${sharedArtifactId}/v/6`,
    },
    hint: anyText,
  }),
});

/**
 * These cases depend on their order. They differ from Clax's own client, which always uses the current version as
 * base.
 */
const updatesWithoutIfVersion: Case[] = [
  {
    title: "uses as base the current version of a page that the session has not seen",
    tool,
    args: { id: sharedArtifactId, html },
    wire: [
      expectRequest(`GET /api/artifacts/${sharedArtifactId}`).respondWith(createHistory(3, sharedArtifactId)),
      expectUpdate(sharedArtifactId, 3).respondWith(createPublishResponse(4, sharedArtifactId), 201),
    ],
    result: createResult(4, sharedArtifactId),
  },
  {
    title: "uses as base the version that the session published",
    tool,
    args: { id: sharedArtifactId, html },
    wire: [expectUpdate(sharedArtifactId, 4).respondWith(createPublishResponse(5, sharedArtifactId), 201)],
    result: createResult(5, sharedArtifactId),
  },
  createConflictCase("does not overwrite a concurrent version"),
  createConflictCase("does not overwrite it on a retry without a read"),
  createSharedReadCase("reads an older version", { version: 2 }, 2),
  createConflictCase("does not overwrite it after reading an older version"),
  createSharedReadCase("reads the concurrent version", {}, 6),
  {
    title: "uses as base the version that the session read",
    tool,
    args: { id: sharedArtifactId, html },
    wire: [expectUpdate(sharedArtifactId, 6).respondWith(createPublishResponse(7, sharedArtifactId), 201)],
    result: createResult(7, sharedArtifactId),
  },
];

const createFileArguments = (extraFiles: object) => ({ html, title: "Launch plan", files: extraFiles });

export default [
  ...withErrors(
    {
      title: "creates a page, and ignores if_version",
      tool,
      args: { html, title: "Launch plan", if_version: 7 },
      wire: [plainCreate.respondWith(createPublishResponse(1), 201)],
      result: createResult(1),
    },
    [400, "invalid_path"],
    [400, "invalid_icon", { rule: "square" }],
    [400, "invalid_capabilities"],
    [413, "body_too_large"],
    [403, "not_permitted", { right: { type: "clax-artifacts", action: "create" } }],
  ),
  {
    title: "sends text files as text, and others as base64",
    tool,
    args: {
      file_path: "@site/page.HTML",
      files: {
        "app.js": { path: "site/app.mjs" },
        "latin1.txt": { path: "site/latin1.txt" },
        notes: { path: "site/notes.rst", content_type: "text/x-rst" },
        "a.css": { content: "b{}" },
        "b.bin": { content: "AAE=", encoding: "base64" },
      },
    },
    wire: [
      expectCreate({
        files: {
          "index.html": utf8("\uFEFF<title>Café</title>"),
          "app.js": utf8("go();"),
          "latin1.txt": { content: "6Q==", encoding: "base64" },
          notes: { content: "YWJj", encoding: "base64", content_type: "text/x-rst" },
          "a.css": utf8("b{}"),
          "b.bin": { content: "AAE=", encoding: "base64" },
        },
      }).respondWith(createPublishResponse(1), 201),
    ],
    result: createResult(1),
  },
  ...withErrors(
    {
      title: "publishes a version with every field",
      tool,
      args: {
        url: `${baseUrl}/a/${artifactId}`,
        html,
        files: { "old.css": null },
        if_version: 1,
        title: "Plan B",
        description: "The second try",
        icon: "rocket",
        label: "rc",
        note: "Shorter",
        addresses: [threadId],
        capabilities: { db: {}, net: { hosts: ["api.example"] } },
      },
      wire: [
        expectRequest(`POST ${artifactRoute}/versions`, {
          files: { ...files, "old.css": null },
          if_version: 1,
          title: "Plan B",
          description: "The second try",
          icon: "rocket",
          label: "rc",
          note: "Shorter",
          addresses: [threadId],
          capabilities: { db: {}, net: { hosts: ["api.example"] } },
        }).respondWith(
          {
            ...createPublishResponse(
              2,
              artifactId,
              { title: "Plan B", tags: tags.toReversed() },
              { note: "Short", addresses: [threadId], files: { "clax.json": { size: 9 }, "index.html": { size: 11 } } },
            ),
            note_truncated: true,
            pending_capabilities: { capabilities: ["net"], hosts: ["api.example"] },
          },
          201,
        ),
      ],
      result: {
        ...artifactIdentity,
        version: 2,
        title: "Plan B",
        files: ["clax.json", "index.html"],
        note: "Short",
        note_truncated: true,
        addressed: [threadId],
        tags: ["Design", "Q4"],
        waiting: expect.stringMatching(/^.*\bnet\b.*api\.example.*$/),
      },
    },
    [400, "unknown_thread"],
    [400, "live_page"],
    [404, "not_found"],
  ),
  {
    title: "takes no title from the page of an update",
    tool,
    args: { id: artifactId, html: "<title>Other</title>", if_version: 0 },
    wire: [
      expectRequest(`POST ${artifactRoute}/versions`, {
        files: { "index.html": utf8("<title>Other</title>") },
        if_version: 0,
      }).respondWith(createPublishResponse(1), 201),
    ],
    result: createResult(1),
  },
  {
    title: "describes the current version on any 409",
    tool,
    args: { id: artifactId, html, if_version: 1 },
    wire: [
      expectUpdate(artifactId, 1).failWith(409, "version_present"),
      expectRequest(`GET ${artifactRoute}`).respondWith(createHistory(1)),
    ],
    error: createErrorBody("version_present", {
      current_version: {
        n: 1,
        label: null,
        created_at: timestamp,
        files: ["index.html"],
        url: `${baseUrl}/a/${artifactId}/v/1`,
      },
      hint: anyText,
    }),
  },
  ...updatesWithoutIfVersion,
  {
    title: "checks tags first, and adds them last",
    tool,
    args: withTags,
    wire: [
      tagList,
      plainCreate.respondWith(createPublishResponse(1), 201),
      addTags.respondWith({ artifact_id: artifactId, tags, changed: true }),
    ],
    result: createResult(1, artifactId, { tags: ["Design", "Q4"] }),
  },
  {
    title: "succeeds when only the tagging fails",
    tool,
    args: withTags,
    wire: [tagList, plainCreate.respondWith(createPublishResponse(1), 201), addTags.failWith(400, "too_many_tags")],
    result: createResult(1, artifactId, { tags_error: createErrorBody("too_many_tags") }),
  },
  createRejectionCase("an unknown tag", tool, { ...withTags, tags: ["Q5"] }, "unknown_tag", {}, [tagList]),

  createTitleCase("in any case, with attributes", '<TITLE lang="en">\n A \t plan </Title>', "A plan"),
  createTitleCase(
    "past comments, scripts, styles and SVG",
    "<!-- <title>a</title> --><script>'<title>b</title>'</script><style>/*<title>c</title>*/</style><svg><title>d</title></svg><title>e</title>",
    "e",
  ),
  createTitleCase(
    "with five entities decoded once",
    "<title>&amp;lt; &lt;&gt;&quot;&apos; &copy;&#65;</title>",
    "&lt; <>\"' &copy;&#65;",
  ),
  createTitleCase(
    "without invisible characters",
    "<title>a\u0007\u200B\u202Eb\u200D\u200Ec</title>",
    "ab\u200D\u200Ec",
  ),
  createTitleCase("of 200 code points at most", `<title>${"😀".repeat(201)}</title>`, "😀".repeat(200)),
  ...[html, "<title> </title>", "<script><title>a</title>"].map((page) => ({
    title: `returns the error of Clax 0.7.1 for ${page}, which has no title`,
    tool,
    args: { html: page },
    wire: [expectCreate({ files: { "index.html": utf8(page) } }).failWith(400, "invalid_args")],
    error: createErrorBody("invalid_args"),
  })),

  createRejectionCase("neither html nor file_path", tool, { title: "Launch plan" }),
  createRejectionCase("both html and file_path", tool, { html, file_path: "site/page.HTML" }),
  createRejectionCase("both id and url", tool, { html, id: artifactId, url: artifactIdentity.url }),
  createRejectionCase("index.html in files", tool, createFileArguments({ "index.html": { content: html } })),
  createRejectionCase("a file with no source", tool, createFileArguments({ a: {} })),
  createRejectionCase(
    "a file with two sources",
    tool,
    createFileArguments({ a: { path: "site/app.mjs", content: "" } }),
  ),
  createRejectionCase(
    "an encoding beside a path",
    tool,
    createFileArguments({ a: { path: "site/app.mjs", encoding: "utf8" } }),
  ),
  createRejectionCase("an address that is not a ULID", tool, { html, id: artifactId, addresses: ["1"] }),
  createRejectionCase("a malformed id", tool, { html, id: "illegal-id" }, "invalid_id"),
  createRejectionCase("a missing file", tool, { file_path: "none.html" }, "file_unreadable", {
    path: expect.stringMatching(/[\\/]none\.html$/),
  }),
  createRejectionCase(
    "an artifact of another Clax",
    tool,
    { html, url: remoteUrl },
    "not_on_remote",
    { ...remote, url: remoteUrl },
    [createRemoteResolution()],
  ),
  createRejectionCase(
    "a file over 16 MiB before sending it",
    tool,
    createFileArguments({ a: { path: "big/over-20.png" } }),
    "file_too_large",
  ),
  createRejectionCase(
    "files over 64 MiB together before sending it",
    tool,
    createFileArguments(Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, { path: "big/16.bin" }]))),
    "body_too_large",
  ),
] satisfies Case[];
