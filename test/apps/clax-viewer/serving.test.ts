import { expect, test } from "vitest";
import { launchPlan, useServer } from "./support.ts";

const server = useServer();
const bridgeScript = '<script src="/_clax/bridge.js" data-contract="claude@0.3"></script>';

async function createEntryPath(id, next = "/") {
  const { code } = await server.requestApi("POST", `/api/artifacts/${id}/site-code`);
  return `/_clax/enter?${new URLSearchParams({ code, next })}`;
}

/** Obtains the session cookie of artifact `id`'s origin, as the viewer's frame does. */
async function enterSite(id) {
  const { headers } = await server.getRaw(`${id}.localhost`, await createEntryPath(id));
  const cookie = String(headers["set-cookie"]).split(";")[0];
  return {
    cookie,
    get: (path, extraHeaders = {}) => server.getRaw(`${id}.localhost`, path, { cookie, ...extraHeaders }),
  };
}

test("an artifact's origin requires its own cookie, issued for a single-use code", async () => {
  const [id, other] = [await server.publish(launchPlan), await server.publish(launchPlan)];
  const getRaw = (path, headers?) => server.getRaw(`${id}.localhost`, path, headers);
  const entry = await createEntryPath(id, "//elsewhere.example/");

  expect((await getRaw("/")).code).toBe("site_session_required");
  expect((await getRaw("/", { accept: "text/html" })).body).toContain(`${server.getOrigin()}/a/${id}`);
  expect((await getRaw("/", { cookie: (await enterSite(other)).cookie })).status).toBe(401);
  expect((await getRaw(await createEntryPath(other))).status).toBe(401);
  expect(await getRaw(entry)).toMatchObject({
    status: 302,
    headers: { location: "/", "set-cookie": [expect.stringContaining("HttpOnly")] },
  });
  expect((await getRaw(entry)).status).toBe(401);
});

test("pages get the documented headers, and assets never run", async () => {
  const id = await server.publish(launchPlan);
  const upload = new FormData();
  upload.set("file", new Blob(['<svg xmlns="http://www.w3.org/2000/svg"/>']), "logo.svg");
  const { asset } = await server.requestApi("POST", `/api/artifacts/${id}/assets`, upload);
  const { get } = await enterSite(id);

  const { headers } = await get("/");
  expect(headers).toMatchObject({
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
  });
  expect(String(headers["content-security-policy"]).split("; ")).toEqual([
    `frame-ancestors 'self' ${server.getOrigin()}`,
    "default-src 'self' data: blob:",
    "script-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'",
    "style-src 'self' data: blob: 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
  ]);
  expect((await get("/", { "if-none-match": headers.etag })).status).toBe(304);
  expect(await get(`/_clax/blob/${asset.id}`)).toMatchObject({
    status: 200,
    headers: { "content-security-policy": "sandbox" },
  });
  expect((await (await enterSite(await server.publish(launchPlan))).get(`/_clax/blob/${asset.id}`)).status).toBe(404);
});

test("every HTML file gets the bridge after its doctype, in any encoding", async () => {
  const page = "<!DOCTYPE html><p>Blåbær";
  const files = {
    "bom.html": { content: `\ufeff${page}` },
    "utf16.html": { content: Buffer.from(`\ufeff${page}`, "utf16le").toString("base64"), encoding: "base64" },
    "a b/100%/index.html": { content: page },
    "page.txt": { content: page },
  };
  const { get } = await enterSite(await server.publish("<p>A fragment", { files }));

  for (const path of ["/bom.html", "/utf16.html", "/a%20b/100%25/", "/_clax/v/1/bom.html"]) {
    expect((await get(path)).body, path).toBe(`<!DOCTYPE html>${bridgeScript}<p>Blåbær`);
  }
  expect((await get("/")).body).toMatch(/^<!doctype html>.*bridge\.js".*><\/script><p>A fragment$/);
  expect(await get("/page.txt")).toMatchObject({
    body: page,
    headers: { "content-type": "text/plain; charset=utf-8" },
  });
});

test("no path escapes its artifact, and the main host serves no page", async () => {
  const other = await server.publish("<p>Secret");
  const id = await server.publish(launchPlan);
  const { get } = await enterSite(id);

  for (const path of [
    `/../${other}/index.html`,
    "/..%2f..%2fserver.json",
    "/_clax/v/2/",
    "/_clax/viewer.js",
    "/%",
    "/%00",
    "/api/artifacts",
  ]) {
    expect((await get(path)).status, path).toBe(404);
  }
  for (const path of ["/_clax/v/1/", `/c/${id}/v/1/`, "/_clax/..%2fclax-server.js", "/_clax/bridge.js"]) {
    expect((await server.getRaw("localhost", path)).status, path).toBe(404);
  }
});

test("the viewer is served on localhost, cannot be framed, and escapes URL input in its notices", async () => {
  expect((await server.getRaw("127.0.0.1", "/inbox?q=1")).headers.location).toBe(`${server.getOrigin()}/inbox?q=1`);

  const login = await server.getRaw("localhost", await server.createLoginPath('/inbox?q="><b>'));
  expect(login.headers["cache-control"]).toBe("no-store");
  expect(login.body).not.toContain("<b>");
  const viewer = await server.getRaw("localhost", "/", { cookie: String(login.headers["set-cookie"]).split(";")[0] });
  expect(viewer.status).toBe(200);
  expect(viewer.headers["content-security-policy"]).toContain("frame-ancestors 'none'");
});

test("the key in a path or a Referer replaces the cookie, for its own artifact and version only", async () => {
  const id = await server.publish(launchPlan, { files: { "a.js": { content: "first" } } });
  await server.publish(launchPlan, { id, if_version: 1, files: { "a.js": { content: "second" } } });
  const other = await server.publish(launchPlan);
  const getRaw = (path, headers?, artifactId = id) => server.getRaw(`${artifactId}.localhost`, path, headers);
  const base = (await getRaw(await createEntryPath(id, "/_clax/v/1/"))).headers.location;
  const referer = server.getOrigin(`${id}.localhost`) + base;

  expect((await getRaw(`${base}a.js`)).body).toBe("first");
  expect((await getRaw("/a.js?x=1", { referer })).headers.location).toBe(`${base}a.js?x=1`);
  const rejectedResponses = [
    await getRaw("/_clax/v/1/a.js"),
    await getRaw("/_clax/key/wrong/v/1/a.js"),
    await getRaw("/a.js", { referer: `${server.getOrigin(`${id}.localhost`)}/_clax/v/1/` }),
    await getRaw(base, {}, other),
    await getRaw("/", { referer }, other),
    await getRaw("/", { referer: server.getOrigin(`${other}.localhost`) + base }, other),
  ];
  expect(rejectedResponses.map(({ status }) => status)).toEqual([401, 401, 401, 401, 401, 401]);
});

test("an asset's absolute URL loses its origin, whose port may have changed", async () => {
  const id = await server.publish(launchPlan);
  const content = `p { background: url(http://${id}.localhost:1/_clax/blob/01ABC) } /* é */`;
  await server.publish(launchPlan, { id, if_version: 1, files: { "a.css": { content } } });
  expect((await (await enterSite(id)).get("/a.css")).body).toBe("p { background: url(/_clax/blob/01ABC) } /* é */");
});
