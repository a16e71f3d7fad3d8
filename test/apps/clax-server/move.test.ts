import { afterAll, expect, test } from "vitest";
import { describeMove, moveEmbedded } from "../../../capabilities/clax/commands/move.ts";
import { createEmbeddedSender } from "../../../capabilities/clax/transport/owner-requests.ts";
import { createFormData, createPublishBody, getIdFromPath, pngBytes, startServer } from "./support.ts";

// A second embedded server substitutes for the Clax daemon, which has the same routes.
const source = await startServer();
const target = await startServer();
afterAll(() => Promise.all([source.remove(), target.remove()]));

const agent = await source.registerAgent();
const page = await agent.publishPage({
  title: "Board",
  label: "first",
  capabilities: { db: {} },
  files: { "a b.css": { content: "a{}" }, "old.js": { content: "1" } },
});
const { url } = await agent.post(`${page}/assets`, createFormData({ file: new File([pngBytes], "logo.png") }));
const { asset: referencedAsset } = await agent.post(
  `${page}/assets`,
  createFormData({ file: new File(["a,b"], "rows.csv") }),
);
const html = `<p>ünï</p><img src="http://${getIdFromPath(page)}.localhost:${source.port}${url}">claude.assetUrl("${referencedAsset.id}")`;
await agent.post(
  `${page}/versions`,
  createPublishBody({ title: "Board", html, files: { "old.js": null }, if_version: 1, note: "Logo" }),
);
await agent.post(`${page}/versions`, createPublishBody({ title: "Board", html: `${html}3`, if_version: 2 }));
await agent.patch(page, { pinned: true });
await source.user.post("/tags", { name: "work", colour: "blue" });
await agent.patch(`${page}/tags`, { add: ["work"] });
await agent.put(`${page}/docs/cards/a:1`, { data: { n: 1 } });
await agent.put(`${page}/docs/cards/a:1/notes/b`, { data: { n: 2 } });
await source.user.put(`${page}/docs/data/users/${(await source.user.get("/viewers/me")).viewer.public_id}/prefs`, {
  data: {},
});
const thread = await source.postComment(page, "@agent bigger", { clip: new File([pngBytes], "clip.png") });
await agent.post(`${thread}/comments`, { body: "Done.", author_kind: "agent" });
await agent.post(`${thread}/resolve`, { as: "agent" });
await agent.publishPage({ title: "Twin" });
await agent.publishPage({ title: "Twin" });

const runMove = (to = createEmbeddedSender(target)) => moveEmbedded(source.home, to);
const moveBoard = async () => (await runMove()).find(({ title }) => title === "Board");
const getCopyPath = async () =>
  `/artifacts/${(await target.cli.get("/artifacts")).artifacts.find(({ title }) => title === "Board").id}`;

test("a move that loses the response to every write still produces exactly one copy of everything", async () => {
  const send = createEmbeddedSender(target);
  const sendAndDropResponse = async (method, path, body) => {
    const response = await send(method, path, body);
    if (method !== "GET" && response.status < 300 && !path.endsWith("/assets")) throw new Error("connection lost");
    return response;
  };
  let interruptionCount = 0;
  while (
    await runMove(sendAndDropResponse).then(
      () => false,
      ({ message }) => message === "connection lost" || expect.fail(message),
    )
  )
    interruptionCount++;
  expect(interruptionCount).toBeGreaterThanOrEqual(7);

  const { artifacts } = await target.cli.get("/artifacts");
  expect(artifacts.map(({ title, current_version }) => [title, current_version]).sort()).toEqual([
    ["Board", 3],
    ["Twin", 1],
    ["Twin", 1],
  ]);
  const copy = await getCopyPath();
  const { artifact, versions } = await target.cli.get(copy);
  expect(artifact).toMatchObject({ capabilities: { db: {} }, pinned: true, tags: [{ name: "work", colour: "blue" }] });
  expect(versions).toMatchObject([{ label: "first" }, { note: "Logo" }, {}]);
  expect(Object.keys(versions[2].files)).toEqual([
    "a b.css",
    "clax.json",
    "index.html",
    `moved-from/${getIdFromPath(page)}-v3.json`,
  ]);
  const index = (await target.cli.get(`${copy}/versions/3/files/index.html`)).bytes.toString();
  const [, asset, byId] = index.match(/^<p>ünï<\/p><img src="\/_clax\/blob\/(\w+)">claude.assetUrl\("(\w+)"\)3$/);
  expect((await target.cli.get(`${copy}/assets/${byId}`)).bytes.toString()).toBe("a,b");
  expect(await target.cli.get(`${copy}/assets/${asset}`)).toMatchObject({
    bytes: pngBytes,
    headers: { "content-type": "image/png" },
  });
  expect((await target.cli.get(`${copy}/docs/cards/a:1/notes/b`)).doc.data).toEqual({ n: 2 });
  const comments = [/^＠agent bigger\n/, /^Done\.\n\npi, /].map((body) => ({ body: expect.stringMatching(body) }));
  expect((await target.cli.get(`${copy}/threads?include_resolved=true`)).threads).toMatchObject([
    { status: "resolved", sent_to_agent: false, has_clip: true, anchor: { selector: "h1" }, comments },
  ]);
  expect((await agent.get("/artifacts")).artifacts).toHaveLength(3);
});

test("a repeated move copies only new data, and reports what it skipped", async () => {
  expect(await moveBoard()).toMatchObject({
    versions: 0,
    documents: 0,
    left: [expect.stringMatching(/prefs: it is private/)],
  });
  await agent.post(`${page}/versions`, createPublishBody({ title: "Board", if_version: 3 }));
  await agent.put(`${page}/docs/cards/new`, { data: {} });
  expect(describeMove(await runMove())).toMatch(
    /Board \(\w+ → \w+\): copied 1 version\(s\), 1 document\(s\) and 0 comment\(s\)\n {2}Left here: document data\/users/,
  );
});

test("changes made on the target after a move are never overwritten", async () => {
  const copy = await getCopyPath();
  await target.cli.post(`${copy}/versions`, createPublishBody({ title: "Board", html: "theirs", if_version: 4 }));
  await target.cli.put(`${copy}/docs/cards/new`, { data: { theirs: true }, lww: true });
  await target.cli.post(`${copy}/fork`, { version: 1 });
  await agent.post(`${page}/versions`, createPublishBody({ title: "Board", html: "ours", if_version: 4 }));
  const { left, target_id } = await moveBoard();
  expect(target_id).toBe(getIdFromPath(copy));
  expect(left.join("\n")).toMatch(/newer versions of its own.*cards\/new: the target has a different one/s);
  expect((await target.cli.get(copy)).artifact.current_version).toBe(5);
  expect((await target.cli.get(`${copy}/docs/cards/new`)).doc.data).toEqual({ theirs: true });
});

test("the embedded server is rejected as its own target", async () => {
  await expect(runMove(createEmbeddedSender(source))).rejects.toThrow("embedded server itself");
});
