import { afterAll, describe, expect, test } from "vitest";
import { readEmbeddedContents } from "../../../capabilities/clax/discovery/embedded.ts";
import { createFormData, createPublishBody, getIdFromPath, pngBytes, startServer } from "./support.ts";

const server = await startServer();
const { user, cli } = server;
const agent = await server.registerAgent();
afterAll(server.remove);

const mebibyte = 1024 * 1024;
const createFileEntry = (content) => ({ content });

describe("publishing", () => {
  test("a version inherits omitted files and metadata, and older versions are preserved", async () => {
    const files = {
      "app.js": createFileEntry("1"),
      "old.css": createFileEntry("a{}"),
      "img/a b.png": { content: pngBytes.toString("base64"), encoding: "base64" },
    };
    const first = await agent.post(
      "/artifacts",
      createPublishBody({ files, description: "About", note: "é".repeat(281) }),
    );
    const page = `/artifacts/${first.artifact.id}`;
    expect(first).toMatchObject({
      status: 201,
      url: `/a/${first.artifact.id}`,
      note_truncated: true,
      version: { n: 1, note: "é".repeat(280) },
    });

    const second = await agent.post(
      `${page}/versions`,
      createPublishBody({ title: undefined, html: "two", files: { "old.css": null }, if_version: 1 }),
    );
    expect(second.artifact).toMatchObject({
      title: "A page",
      description: "About",
      current_version: 2,
      owner_session_id: agent.session.id,
      owner_live: true,
    });
    expect(Object.keys(second.version.files)).toEqual(["app.js", "img/a b.png", "index.html"]);
    expect(second.version.files["app.js"]).toMatchObject({ content_type: "text/javascript", size: 1 });
    expect((await agent.get(`${page}/versions/2/files/img/a%20b.png`)).bytes).toEqual(pngBytes);
    expect((await agent.get(`${page}/versions/1/files/old.css`)).bytes.toString()).toBe("a{}");
    expect((await agent.get(`${page}/versions/2/files/old.css`)).code).toBe("not_found");
  });

  test("exactly one of several concurrent updates to a version succeeds", async () => {
    const page = await agent.publishPage();
    const responses = await Promise.all(
      [1, 2, 3, 4].map((n) => agent.post(`${page}/versions`, createPublishBody({ html: `${n}`, if_version: 1 }))),
    );
    expect(responses.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
    expect(responses.find(({ status }) => status === 409).error).toMatchObject({ code: "conflict", current: 2 });
    expect((await agent.post(`${page}/versions`, createPublishBody())).code).toBe("if_version_required");
  });

  test("unusual but valid file names and contents round-trip unchanged", async () => {
    const names = ["constructor", "__proto__", "100%.txt", "a%2Fb", "ü/日本.txt", "what?#.txt"];
    const page = await agent.publishPage({
      files: Object.fromEntries(names.map((name) => [name, createFileEntry(`\0${name}`)])),
      label: "a\0b",
    });
    for (const name of names) {
      const path = name.split("/").map(encodeURIComponent).join("/");
      expect((await agent.get(`${page}/versions/1/files/${path}`)).bytes.toString()).toBe(`\0${name}`);
    }
    expect((await agent.get(`${page}/versions/1/files/toString`)).code).toBe("not_found");
    expect((await agent.get(page)).versions[0].label).toBe("a\0b");
  });

  const createIconFields = (children, viewBox = "0 0 8 8") => ({
    files: {
      "icon.svg": createFileEntry(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="${viewBox}">${children}</svg>`),
    },
  });
  test.each([
    ["invalid_args", { title: "a\u202eb" }],
    ["invalid_args", { addresses: Array(51).fill("x") }],
    ["title_too_long", { title: "x".repeat(201) }],
    ["description_too_long", { description: "x".repeat(1001) }],
    ["icon_too_long", { icon: "x".repeat(41) }],
    ["label_too_long", { label: "x".repeat(61) }],
    ["unknown_thread", { addresses: ["01ARZ3NDEKTSV4RRFFQ69G5FAV"] }],
    ["missing_index", { files: { "index.html": null } }],
    ["invalid_encoding", { files: { a: { content: "a$b=", encoding: "base64" } } }],
    ["invalid_json", { files: { a: { content: "", content_type: "text/html\r\nx: y" } } }],
    ["invalid_path", { files: { "A.js": createFileEntry(""), "a.js": createFileEntry("") } }],
    ["invalid_path", { files: { a: createFileEntry(""), "a/b": createFileEntry("") } }],
    ["invalid_manifest", { files: { "clax.json": createFileEntry('{"other":1}') } }],
    [
      "manifest_mismatch",
      { files: { "clax.json": createFileEntry(`{"contract":"clax@1.0"}`) }, contract: "claude@0.3" },
    ],
    ["invalid_icon", createIconFields("", "0 0 8 9")],
    ["invalid_icon", createIconFields("<script/>")],
    ["invalid_icon", createIconFields('<use href="other.svg#a"/>')],
  ])("%s is rejected and stores nothing (%#)", async (code, fields) => {
    const initialCount = (await cli.get("/artifacts")).artifacts.length;
    expect(await agent.post("/artifacts", createPublishBody(fields))).toMatchObject({ status: 400, code });
    expect((await cli.get("/artifacts")).artifacts).toHaveLength(initialCount);
  });

  test("limits count characters, not UTF-16 units, and a plain icon passes", async () => {
    expect(
      (
        await agent.post(
          "/artifacts",
          createPublishBody({ title: "😀".repeat(200), ...createIconFields('<path fill="url(#a)" d="M0 0"/>') }),
        )
      ).status,
    ).toBe(201);
  });

  test("capabilities are stored in clax.json, which is inherited until it is removed", async () => {
    const page = await agent.publishPage({ capabilities: { db: {} } });
    expect(await agent.get(`${page}/versions/1/files/clax.json`)).toMatchObject({ capabilities: { db: {} } });
    expect((await agent.post(`${page}/versions`, createPublishBody({ if_version: 1 }))).artifact.capabilities).toEqual({
      db: {},
    });
    expect(
      (await agent.post(`${page}/versions`, createPublishBody({ if_version: 2, files: { "clax.json": null } })))
        .artifact.capabilities,
    ).toEqual({});
    expect((await agent.post(`${page}/fork`, { version: 1 })).artifact.capabilities).toEqual({ db: {} });
  });
});

describe("size limits", () => {
  test("a file may be 16 MiB and a version 64 MiB, including inherited files", async () => {
    const maxSizeFile = createFileEntry("x".repeat(16 * mebibyte));
    const page = await agent.publishPage({
      html: "",
      files: { a: maxSizeFile, b: maxSizeFile, c: maxSizeFile, d: maxSizeFile },
    });
    expect((await agent.post(`${page}/versions`, createPublishBody({ html: "x", if_version: 1 }))).code).toBe(
      "body_too_large",
    );
    expect((await agent.post("/artifacts", createPublishBody({ html: `${maxSizeFile.content}x` }))).code).toBe(
      "file_too_large",
    );
    await agent.delete(page);
  });

  test.each([
    ["/artifacts", 96 * mebibyte],
    ["/artifacts/000000000000/assets", 21 * mebibyte],
    ["/artifacts/000000000000/threads", 16 * mebibyte],
    ["/artifacts/000000000000/docs:batch", 14 * mebibyte],
    ["/sessions/0/drafts/0", 4 * mebibyte],
    ["/sessions/0/questions", 128 * 1024],
    ["/tags", 2 * mebibyte],
  ])("%s rejects a Content-Length over its limit without reading the body", async (path, limit) => {
    const headers = { "content-length": limit + 1, connection: "close" };
    expect(await cli.post(path, "{", { headers })).toMatchObject({ status: 413, code: "body_too_large" });
  });

  test("a chunked body is rejected at the limit", async () => {
    const body = new Blob([" ".repeat(129 * 1024)]).stream();
    const options = { method: "POST", body, duplex: "half", headers: { authorization: `Bearer ${server.token}` } };
    expect((await fetch(`http://127.0.0.1:${server.port}/api/sessions/0/questions`, options)).status).toBe(413);
  });
});

test("an asset's type comes from its extension, and a fork copies only referenced assets", async () => {
  const page = await agent.publishPage();
  const uploadAsset = (name, bytes = pngBytes) =>
    agent.post(`${page}/assets`, createFormData({ file: new File([bytes], name) }));
  const [used, unused] = [await uploadAsset("Logo.PNG"), await uploadAsset("notes.md")];
  expect(used).toMatchObject({
    status: 201,
    url: `/_clax/blob/${used.asset.id}`,
    asset: { content_type: "image/png", size: pngBytes.length, ext: "png" },
  });
  expect((await uploadAsset("page.html")).code).toBe("unsupported_type");
  expect((await uploadAsset("big.png", Buffer.alloc(20 * mebibyte + 1))).code).toBe("asset_too_large");
  expect((await agent.post(`${page}/assets`, createFormData({ other: "x" }))).code).toBe("missing_file");
  expect((await agent.post(`${page}/assets`, {})).code).toBe("invalid_multipart");

  await agent.post(`${page}/versions`, createPublishBody({ html: `<img src="${used.url}">`, if_version: 1 }));
  expect((await agent.post(`${page}/fork`, { version: 9 })).code).toBe("unknown_version");
  const { artifact } = await agent.post(`${page}/fork`, {});
  expect(artifact).toMatchObject({
    current_version: 1,
    forked_from: { artifact_id: getIdFromPath(page), version: 2, title: "A page" },
  });
  expect((await agent.delete(page)).status).toBe(204);
  expect((await agent.delete(page)).status).toBe(404);
  expect((await agent.get(`/artifacts/${artifact.id}/assets/${used.asset.id}`)).bytes).toEqual(pngBytes);
  expect((await agent.get(`/artifacts/${artifact.id}/assets/${unused.asset.id}`)).status).toBe(404);
  expect((await agent.get(`/artifacts/${artifact.id}/versions/1/files/index.html`)).bytes.toString()).toContain(
    used.url,
  );
});

test("the list has pinned pages first, then the latest, and filters by every tag given", async () => {
  const [a, b, c] = [await agent.publishPage(), await agent.publishPage(), await agent.publishPage()];
  const { tag } = await user.post("/tags", { name: " Design ", colour: "teal" });
  await user.post("/tags", { name: "urgent" });
  expect((await user.post("/tags", { name: "DESIGN" })).code).toBe("tag_exists");
  expect((await user.post("/tags", { name: "x", colour: "mauve" })).code).toBe("invalid_colour");
  expect((await agent.patch(`${a}/tags`, { add: ["nope"] })).error).toMatchObject({
    code: "unknown_tag",
    message: expect.stringContaining('"Design", "urgent"'),
  });
  for (const page of [a, b, c])
    expect(
      (await agent.patch(`${page}/tags`, { add: ["design", "urgent"], remove: page === b ? ["urgent"] : [] })).changed,
    ).toBe(true);
  expect((await agent.patch(`${a}/tags`, { add: [tag.id] })).changed).toBe(false);
  await agent.patch(a, { pinned: true });

  const listPagePaths = async (query) =>
    (await agent.get(`/artifacts?${query}`)).artifacts.map(({ id }) => `/artifacts/${id}`);
  expect(await listPagePaths("tag=design")).toEqual([a, c, b]);
  expect(await listPagePaths("tag=design&tag=urgent")).toEqual([a, c]);
  expect(await listPagePaths("tag=nope")).toEqual([]);
  expect((await agent.get("/tags")).tags.map(({ name, count }) => [name, count])).toEqual([
    ["Design", 3],
    ["urgent", 2],
  ]);
  await user.delete(`/tags/${tag.id}`);
  expect((await agent.get(a)).artifact.tags.map(({ name }) => name)).toEqual(["urgent"]);
  expect(await readEmbeddedContents(server.home)).toEqual({ pages: (await listPagePaths("")).length });
});

test("routes that need a hosted Clax or the extension return an error that names the requirement", async () => {
  const page = await agent.publishPage();
  const responses = [
    [await agent.post(`${page}/push`, {}), 404, "no_remote", "hosted Clax"],
    [
      await agent.sessionApi.post(`/git-token/${getIdFromPath(page)}`, { scope: "read" }),
      501,
      "not_available",
      "hosted Clax",
    ],
    [await agent.post("/remotes/requests", { url: "https://clax.example" }), 501, "not_available", "hosted Clax"],
    [await agent.get("/live/pages?url=x"), 501, "not_available", "Chrome extension"],
    [await agent.sessionApi.put("/live-watches", {}), 501, "not_available", "Chrome extension"],
    [await agent.patch(page, { site_access: "world", question_id: null }), 501, "not_available", "other machines"],
    [await cli.post("/queues/x/service-grants", {}), 501, "not_available", "real Clax"],
    [await agent.sessionApi.post("/approvals", {}), 400, "nothing_withheld", "one user"],
  ];
  for (const [response, status, code, messageFragment] of responses)
    expect(response).toMatchObject({ status, error: { code, message: expect.stringContaining(messageFragment) } });
});
