import { execFile } from "node:child_process";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { getCandidatePorts } from "../../../apps/clax-server/process/listen.ts";
import { Database } from "../../../apps/clax-server/storage/database.ts";
import { translateStorageError } from "../../../apps/clax-server/storage/errors.ts";
import { migrateDatabase, migrations } from "../../../apps/clax-server/storage/migrations.ts";
import {
  findEmbedded,
  readEmbeddedContents,
  startEmbedded,
  stopEmbedded,
} from "../../../capabilities/clax/discovery/embedded.ts";
import { getEmbeddedPaths } from "../../../capabilities/clax/protocol/embedded.ts";
import { startLoopbackServer } from "../../support/http-server.ts";
import { waitUntil } from "../../support/wait.ts";
import { createFormData, createPublishBody, getIdFromPath, startServer } from "./support.ts";
import { createTemporaryHome } from "./temporary-home.ts";

/** Starts an HTTP server on `port` that responds to every request and records its headers. */
async function startUnrelatedServer(port) {
  const requestHeaders = [];
  const server = await startLoopbackServer((request, response) => {
    requestHeaders.push(request.headers);
    response.end("{}");
  }, port);
  onTestFinished(server.close);
  return { requestHeaders, port: server.port };
}

describe("starting and stopping", () => {
  test("concurrent starts share one server, which writes only to its private directory", async () => {
    const path = await createTemporaryHome();
    expect([
      await findEmbedded(path),
      await stopEmbedded(path),
      await readEmbeddedContents(path),
      await readdir(path),
    ]).toEqual([undefined, false, { pages: 0 }, []]);
    const servers = await Promise.all(Array.from({ length: 6 }, () => startEmbedded(path)));
    expect(new Set(servers.map((server) => JSON.stringify(server))).size).toBe(1);
    expect(await readdir(path)).toEqual(["embedded"]);
    const { directory, address } = getEmbeddedPaths(path);
    if (process.platform !== "win32")
      expect([(await stat(directory)).mode & 0o777, (await stat(address)).mode & 0o777]).toEqual([0o700, 0o600]);
  });

  test("the server outlives the process that started it, and does not keep it running", async () => {
    const path = await createTemporaryHome();
    const script = `const { startEmbedded } = await import("./capabilities/clax/discovery/embedded.ts");
      console.log(String((await startEmbedded(process.argv[1])).pid))`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, path]);
    expect((await findEmbedded(path)).pid).toBe(Number(stdout));
  });

  test("a restart keeps the port, the sessions and the browser's sign-in, and changes the token", async () => {
    const first = await startServer(await createTemporaryHome());
    const agent = await first.registerAgent();
    await agent.publishPage();
    const inject = agent.pollFeedback("tier=inject&wait=600");
    const pendingPoll = agent.pollFeedback("tier=wait&wait=600");
    await inject;
    expect(await stopEmbedded(first.home)).toBe(true);
    expect(await pendingPoll).toMatchObject({ status: 200, feedback: [] });
    expect([await findEmbedded(first.home), await readEmbeddedContents(first.home)]).toEqual([undefined, { pages: 1 }]);

    const second = await startServer(first.home);
    expect(second.port).toBe(first.port);
    expect((await first.user.get("/artifacts")).artifacts).toMatchObject([{ owner_live: true }]);
    expect((await first.cli.get("/artifacts")).code).toBe("unauthorized");
  });

  test("an unrelated process on the port after a crash is not mistaken for the server, and never receives the token", async () => {
    const first = await startServer(await createTemporaryHome());
    await first.kill();
    const { requestHeaders } = await startUnrelatedServer(first.port);
    expect(await stopEmbedded(first.home)).toBe(false);
    expect((await startEmbedded(first.home)).port).not.toBe(first.port);
    expect(requestHeaders.length).toBeGreaterThan(0);
    expect(JSON.stringify(requestHeaders)).not.toContain(first.token);
  });

  test("a server from an older package is replaced, and one from a newer is kept", async () => {
    const path = await createTemporaryHome();
    const first = await startEmbedded(path);
    const writeServerVersion = (version) =>
      writeFile(getEmbeddedPaths(path).address, JSON.stringify({ ...first, version }));
    await writeServerVersion("10.0.0");
    expect((await startEmbedded(path)).pid).toBe(first.pid);
    await writeServerVersion("0.0.9");
    expect(await startEmbedded(path)).toMatchObject({
      port: first.port,
      version: first.version,
      pid: expect.not.toBeOneOf([first.pid]),
    });
  });

  test("a server exits when its address file is deleted, so that another can start", async () => {
    const server = await startServer(await createTemporaryHome());
    await rm(getEmbeddedPaths(server.home).address);
    await server.advanceClock(0);
    expect((await startEmbedded(server.home)).pid).not.toBe(server.pid);
  });

  test("a start can be cancelled", async () => {
    const path = await createTemporaryHome();
    await expect(startEmbedded(path, AbortSignal.abort())).rejects.toThrow("aborted");
    expect(await readdir(path)).toEqual([]);
  });

  test("the port setting is validated, and the default ports do not overlap the daemon's", async () => {
    expect(getCandidatePorts(undefined, undefined).every((port) => port > 7500)).toBe(true);
    expect(getCandidatePorts("", 7590)[0]).toBe(7590);
    onTestFinished(() => vi.unstubAllEnvs());
    const { port } = await startUnrelatedServer(0);
    vi.stubEnv("CRATIS_PI_CLAX_PORT", String(port));
    await expect(startEmbedded(await createTemporaryHome())).rejects.toThrow(`Port ${port} is in use`);
    vi.stubEnv("CRATIS_PI_CLAX_PORT", "http");
    await expect(startEmbedded(await createTemporaryHome())).rejects.toThrow(
      /CRATIS_PI_CLAX_PORT is "http".*server\.log/,
    );
  });
});

describe("acknowledged writes are durable", () => {
  test("after SIGKILL during writes", async () => {
    let server = await startServer(await createTemporaryHome());
    const page = await (await server.registerAgent()).publishPage();
    const acknowledged = { versions: new Map(), comments: [], documents: [] };
    const countFewestWrites = () =>
      Math.min(acknowledged.versions.size, acknowledged.comments.length, acknowledged.documents.length);
    for (const round of [1, 2, 3]) {
      const { cli, postComment } = server;
      let writes = 0;
      const repeatUntilFailure = async (write) => {
        for (
          let n = 0;
          await write(`${round}-${n}`).then(
            () => true,
            () => false,
          );
          n++
        )
          writes++;
      };
      const writers = Promise.all([
        repeatUntilFailure(async (name) => {
          const html = name.repeat(20_000);
          const { version } = await cli.post(
            `${page}/versions`,
            createPublishBody({ html, if_version: (await cli.get(page)).artifact.current_version }),
          );
          acknowledged.versions.set(version.n, html);
        }),
        repeatUntilFailure(async (name) =>
          acknowledged.comments.push([await postComment(page, `@agent ${name}`), name]),
        ),
        repeatUntilFailure(async (name) => {
          const writes = ["a", "b"].map((collection) => ({ op: "set", path: `${collection}/${name}`, data: {} }));
          acknowledged.documents.push((await cli.post(`${page}/docs:batch`, { writes })).results[0].path);
        }),
      ]);
      await waitUntil(() => writes > 11 * round && countFewestWrites() >= round);
      await server.kill();
      await writers;
      server = await startServer(server.home);
    }

    const { cli } = server;
    for (const [n, html] of acknowledged.versions)
      expect((await cli.get(`${page}/versions/${n}/files/index.html`)).bytes.toString()).toBe(html);
    for (const [thread, name] of acknowledged.comments)
      expect((await cli.get(thread)).thread).toMatchObject({
        comments: [{ body: `@agent ${name}` }],
        feedback_state: { state: "sent" },
      });
    const { paths } = await cli.get(`${page}/docs:paths`);
    expect(paths).toEqual(expect.arrayContaining(acknowledged.documents));
    // Writes are atomic: each batch has both its documents, and each version has its row.
    expect(paths.filter((path) => path[0] === "a").length * 2).toBe(paths.length);
    const { artifact, versions } = await cli.get(page);
    expect(versions).toHaveLength(artifact.current_version);
  });

  test("on a full disk, which is reported and leaves the server running", async () => {
    const server = await startServer(await createTemporaryHome());
    const agent = await server.registerAgent();
    const page = await agent.publishPage();
    await agent.sessionApi.put(`/drafts/${getIdFromPath(page)}`, { files: createPublishBody().files });
    // SQLite returns the same error for max_page_count as for a full disk.
    await server.executeSql("PRAGMA max_page_count = 1");
    const largeText = "x".repeat(200_000);
    const responses = [
      await agent.post("/artifacts", createPublishBody({ html: largeText })),
      await agent.post(`${page}/versions`, createPublishBody({ html: largeText, if_version: 1 })),
      await agent.put(`${page}/docs/a/b`, { data: { big: largeText } }),
      await server.user.post(
        `${page}/threads`,
        createFormData({ anchor: '{"kind":"artifact"}', version: "1", body: "😀".repeat(10_000) }),
      ),
    ];
    for (const response of responses)
      expect(response).toMatchObject({
        status: 500,
        error: { code: "internal", message: expect.stringMatching(/^storage error: StorageFull.*disk is full/) },
      });
    expect((await agent.get("/artifacts")).artifacts).toMatchObject([{ current_version: 1, open_threads: 0 }]);

    expect((await server.user.get(`${page}/drafts`)).drafts).toHaveLength(1);

    await server.executeSql("PRAGMA max_page_count = 100000");
    expect((await agent.post(`${page}/versions`, createPublishBody({ html: largeText, if_version: 1 }))).status).toBe(
      201,
    );
    expect((await agent.put(`${page}/docs/a/b`, { data: { big: largeText } })).doc.version).toBe(1);
  });

  test("a failed file write is reported by its error code, without its path", () => {
    const getFailureMessage = (code) =>
      translateStorageError(Object.assign(new Error("/secret"), { code, path: "/secret" })).message;
    expect([getFailureMessage("ENOSPC"), getFailureMessage("EACCES")]).toEqual([
      expect.stringContaining("StorageFull"),
      expect.stringMatching(/^storage error: EACCES[^/]*$/),
    ]);
  });
});

describe("the schema", () => {
  test("a later migration runs once over existing data, and a failing one changes nothing", async () => {
    const server = await startServer(await createTemporaryHome());
    await (await server.registerAgent()).publishPage();
    await stopEmbedded(server.home);
    const database = new Database(getEmbeddedPaths(server.home).database);
    const extended = [...migrations, "CREATE TABLE titles AS SELECT record ->> 'title' AS title FROM artifacts"];
    migrateDatabase(database, extended);
    migrateDatabase(database, extended);
    expect(() => migrateDatabase(database, [...extended, "DROP TABLE titles; SELECT nonsense"])).toThrow("nonsense");
    expect([database.queryRows("SELECT * FROM titles"), database.queryRows("PRAGMA user_version")]).toEqual([
      [{ title: "A page" }],
      [{ user_version: extended.length }],
    ]);
  });

  test("a corrupt database fails the start and is not modified", async () => {
    const path = await createTemporaryHome();
    await startEmbedded(path);
    await stopEmbedded(path);
    const { database } = getEmbeddedPaths(path);
    await Promise.all(["-wal", "-shm"].map((suffix) => rm(database + suffix, { force: true })));
    await writeFile(database, "not a database".repeat(100));
    await expect(startEmbedded(path)).rejects.toThrow("embedded/clax.db");
    expect(await readFile(database, "utf8")).toBe("not a database".repeat(100));
  });
});
