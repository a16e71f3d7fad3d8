import { hash } from "node:crypto";
import { copyFile, mkdir, readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { extract } from "tar";
import { expect, test } from "vitest";
import { migrations } from "../../../apps/clax-server/storage/migrations.ts";
import { startEmbedded, stopEmbedded } from "../../../capabilities/clax/discovery/embedded.ts";
import { getEmbeddedPaths } from "../../../capabilities/clax/protocol/embedded.ts";
import { resolveRepositoryPath } from "../../support/pi-versions.ts";
import { pngBytes, startServer } from "./support.ts";
import { createTemporaryHome } from "./temporary-home.ts";

/** Written by a server of format version 1. It represents users' existing stores: never regenerate it. */
const storeV1 = fileURLToPath(new URL("store-v1.tgz", import.meta.url));

test("a version 1 store opens with all its data", async () => {
  const home = await createTemporaryHome();
  await extract({ file: storeV1, cwd: home, preserveOwner: false });
  const { user, cli, registerAgent } = await startServer(home);
  const page = "/artifacts/pb2ndhz2fdnh";
  const readVersionFile = async (path) => (await cli.get(`${page}/versions/${path}`)).bytes.toString();

  expect(await user.get(page)).toMatchObject({
    artifact: { title: "Launch plan", pinned: true, tags: [{ name: "Plans", colour: "green" }] },
    versions: [{ n: 1 }, { n: 2, label: "second" }],
  });
  expect(
    await Promise.all(["1/files/index.html", "2/files/index.html", "2/files/app.js"].map(readVersionFile)),
  ).toEqual(["<h1>Hello</h1>", "<h1>Bigger</h1>", "// one"]);
  const { threads } = await user.get(`${page}/threads`);
  expect(threads).toMatchObject([
    {
      anchor: { selector: "h1" },
      comments: [{ body: "@agent Bigger, s'il vous plaît" }, { body: "Done.", author_kind: "agent" }],
    },
    { comments: [{ body: "@agent And bolder" }] },
  ]);
  expect((await cli.get(`${page}/threads/${threads[0].id}/clip`)).bytes).toEqual(pngBytes);
  expect((await cli.get(`${page}/assets/01MBGFN1DW8AD0E7HJ7HE544G7`)).bytes).toEqual(pngBytes);
  expect((await cli.get(`${page}/docs/tasks/guide`)).doc.data).toEqual({ title: "Write the guide", done: false });
  expect((await user.get("/questions?status=closed")).questions).toMatchObject([
    { questions: [{ question: "Which colour?" }], answers: [{ selected: ["Blue"] }] },
  ]);
  expect((await user.get("/queues/01MBGFN1ECTJPEZ0151RN59HNC/reports")).reports).toMatchObject([
    { comments: [{ body: "It is empty" }] },
  ]);

  const agent = await registerAgent();
  await agent.sessionApi.put("/watches/pb2ndhz2fdnh", {});
  expect((await agent.pollFeedback()).feedback).toMatchObject([{ body: "@agent And bolder" }]);
});

test("a newer store is rejected unmodified, and the manual states the format version", async () => {
  const supportedVersion = migrations.length;
  const server = await startServer(await createTemporaryHome());
  await server.executeSql(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA user_version = ${supportedVersion + 1}`);
  await server.kill();
  const { database } = getEmbeddedPaths(server.home);
  const hashStoreFiles = () =>
    Promise.all([database, `${database}-wal`].map(async (file) => hash("sha256", await readFile(file))));
  const before = await hashStoreFiles();
  await expect(startEmbedded(server.home)).rejects.toThrow(
    `format version ${supportedVersion + 1}, and this package supports up to ${supportedVersion}. Update @cratis/pi.`,
  );
  expect(await hashStoreFiles()).toEqual(before);
  expect(await readFile(resolveRepositoryPath("docs/clax-server.md"), "utf8")).toContain(
    `format is **version ${supportedVersion}**`,
  );
});

test("after a stop, clax.db is complete without its write-ahead log", async () => {
  const server = await startServer(await createTemporaryHome());
  const page = await (await server.registerAgent()).publishPage();
  await stopEmbedded(server.home);
  const restored = await createTemporaryHome();
  await mkdir(getEmbeddedPaths(restored).directory);
  await copyFile(getEmbeddedPaths(server.home).database, getEmbeddedPaths(restored).database);
  expect((await (await startServer(restored)).cli.get(page)).artifact).toMatchObject({ title: "A page" });
});
