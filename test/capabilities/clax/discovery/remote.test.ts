import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { call } from "@cratis/pi/testing";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { downloadClips } from "../../../../capabilities/clax/comments/remote-clips.ts";
import { resolveClaxHome } from "../../../../capabilities/clax/discovery/home.ts";
import {
  hashSignedHeaders,
  parsePrivateKey,
  signRequest,
} from "../../../../capabilities/clax/discovery/remote/signature.ts";
import { Connection } from "../../../../capabilities/clax/session/connection.ts";
import { Registration } from "../../../../capabilities/clax/session/registration.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { piVersions } from "../../../support/pi-versions.ts";
import { createTemporaryDirectory } from "../../../support/temporary-directory.ts";
import { waitUntil } from "../../../support/wait.ts";
import { artifactId, createErrorResponse, sendResponse, startFakeDaemon, threadId, writeFixture } from "../fakes.ts";
import { createClaxProject, getClaxHome, getErrors, pngBytes, startAgent, waitForTurn } from "../support.ts";
import { accessToken, isSigned, parseSignatureHeader, signatureVector, writeGrant } from "./grant.ts";

const delays = vi.hoisted(() => []);
vi.mock("../../../../capabilities/clax/transport/timeouts.ts", async (original) => ({
  ...(await original()),
  sleepUnlessAborted: async (ms) => void delays.push(ms),
}));

const clipReference = `clax-clip:${artifactId}/${threadId}`;
const createPngResponse = (body = pngBytes) => ({ headers: { "content-type": "image/png" }, body });
const getSecret = (id) => `cxs_${id}_0123456789abcdef`;
const getFileMode = (path) => statSync(path).mode & 0o777;

/** Starts a fake remote Clax that rejects requests without a valid signature or session secret. */
async function startFakeRemote(handle = (_request) => undefined) {
  const live = new Set();
  let sessionCount = 0;
  const server = await startFakeDaemon((request) => {
    const { "x-clax-session": id, "x-clax-session-secret": secret } = request.headers;
    if (!isSigned(request)) return createErrorResponse(401, "invalid_signature");
    if (id && !(live.has(id) && secret === getSecret(id))) return createErrorResponse(401, "invalid_session_proof");
    if (request.url !== "/api/sessions") return handle(request);
    if (id) return { status: 201, body: { session: { id } } };
    live.add(`S${++sessionCount}`);
    return {
      status: 201,
      body: { session: { id: `S${sessionCount}` }, session_secret: getSecret(`S${sessionCount}`) },
    };
  });
  return { ...server, live };
}

function createRemoteClient(origin: string, home = resolveClaxHome(createTemporaryDirectory()), id = "pi-session") {
  writeGrant(home.directory, origin);
  const registration = new Registration(home, { cwd: home.directory, id });
  const connection = new Connection({
    home,
    server: "auto",
    registration,
    sessionSignal: new AbortController().signal,
  });
  return { home, connection, getTags: () => connection.request("GET", "/api/tags", { start: "any" }) };
}

test("signatures match the published test vectors", () => {
  const { request } = signatureVector;
  const header = signRequest(parsePrivateKey(Buffer.from(signatureVector.key, "base64url")), request);
  expect(header).toBe(`t=1760000000, n=AAECAwQFBgcICQoLDA0ODw, s=${signatureVector.signature}`);
  expect(hashSignedHeaders({})).toBe("a00d0d823baf03fa53cba1260dd2f71fc7e8694679ce444737a7168dfab351e8");
  expect(
    hashSignedHeaders({
      "x-clax-session": threadId,
      "x-clax-channel": "agent",
      "x-clax-via": "mcp",
      "x-clax-call": "",
    }),
  ).toBe("0200b59637463a41412fc63797d0699f6daaab4bed5d838ac1a4c264398d66b5");

  // The vector also validates `isSigned`, which the other tests rely on.
  const headers = { host: request.host, authorization: "Clax-Grant cxr_vector", "clax-signature": header };
  const receivedRequest = { method: "POST", url: request.path, body: request.body, headers };
  expect([isSigned(receivedRequest), isSigned({ ...receivedRequest, body: Buffer.from("{}") })]).toEqual([true, false]);
});

test.each(piVersions)("on $name, signs every request, fetches clips and leaves no secret", async (piVersion) => {
  let local: string;
  const remote = await startFakeRemote(({ url }) => {
    if (url.endsWith("/clip")) return createPngResponse();
    if (url.endsWith("/versions") || url === "/api/artifacts") return createErrorResponse(403, "not_permitted", echoed);
    const thread = { id: threadId, status: "open", comments: [], clip_path: local };
    return url.includes("/threads")
      ? { body: { threads: [{ ...thread, page_url: "x", snapshot_path: local }] } }
      : undefined;
  });
  const echoed = `Not for ${accessToken} with ${getSecret("S1")}`;
  const project = createClaxProject({ piVersion, files: { "private.png": pngBytes } });
  const home = resolveClaxHome(getClaxHome(project));
  local = project.path("private.png");
  writeGrant(home.directory, remote.origin);
  const { pi, runSteps } = await startAgent(project);

  const poll = await waitUntil(() => remote.findRequests(/tier=inject/)[0]);
  const { sessionId } = await pi.send({ type: "get_state" });
  const file = join(home.sessions, `pi-s-${sessionId}.json`);
  expect(readFileSync(file, "utf8")).toBe(
    `{"session":"S1","secret":"${getSecret("S1")}","harness_session_id":"${sessionId}"}\n`,
  );
  const feedback = [
    { comment_id: "C1", clip_path: clipReference },
    { comment_id: "C2", clip_path: local },
  ];
  sendResponse(poll.response, {
    body: { feedback, text: `[clax] two\nClip: ${clipReference}\nClip: ${local}\nSnapshot: ${local}` },
  });
  const cached = join(home.clips, `${artifactId}-${threadId}.png`);
  const foreign = "unavailable (it is on the other machine)";
  expect((await waitForTurn(pi, "[clax] two")).messages.at(-1)).toEqual({
    role: "user",
    text: `[clax] two\nClip: ${cached}\nClip: ${foreign}\nSnapshot: ${foreign}`,
    images: 1,
  });
  expect(readFileSync(cached)).toEqual(pngBytes);
  if (process.platform !== "win32") {
    expect([home.sessions, file, home.clips, cached].map(getFileMode)).toEqual([0o700, 0o600, 0o700, 0o600]);
  }

  const [read, rejected, status] = await runSteps(
    call("clax_comments_read", { url_or_id: artifactId }),
    call("clax_publish", { title: "Zoë", html: "<p>Ünïcode" }),
    callOnDemand("clax_status"),
  );
  expect(read).toMatchObject({ images: 0, threads: [{ clip_path: null, snapshot_path: null }] });
  expect(rejected.error).toEqual({ code: "not_permitted", message: "Not for [hidden] with [hidden]" });
  expect(status).toMatchObject({ daemon_url: remote.origin, remote: true, version: null });

  await pi.close();
  expect(remote.received.filter((request) => !isSigned(request))).toEqual([]);
  expect(new Set(remote.received.map((request) => parseSignatureHeader(request).n)).size).toBe(remote.received.length);
  expect(remote.findRequests(/healthz/)).toEqual([]);
  expect(remote.findRequests(/^PATCH/).map(({ url, body }) => `${url} ${body}`)).toEqual([
    '/api/sessions/S1 {"ended":true}',
  ]);
  expect(readdirSync(home.directory).sort()).toEqual(["remote-cache", "remote-sessions", "remote.json", "remote.key"]);
  expect([existsSync(file), getErrors(pi)]).toEqual([false, []]);
  expect(JSON.stringify(pi.events)).not.toMatch(/cxg_|cxs_/);
});

describe("a remote session", () => {
  test("is resumed after a crash, and replaced once the server has ended it", async () => {
    const remote = await startFakeRemote();
    const { home, getTags } = createRemoteClient(remote.origin);
    await getTags();
    const resumed = createRemoteClient(remote.origin, home);
    await resumed.getTags();
    expect(resumed.connection.current.session).toEqual({ id: "S1", secret: getSecret("S1") });

    remote.live.clear();
    await Promise.all([resumed.getTags(), resumed.getTags()]);
    expect([...remote.live]).toEqual(["S2"]);
    expect(readFileSync(join(home.sessions, "pi-s-pi-session.json"), "utf8")).toContain(getSecret("S2"));
  });

  test.skipIf(process.platform === "win32")(
    "writes its secret under a safe file name, without following symbolic links",
    async () => {
      const remote = await startFakeRemote();
      const { home, getTags } = createRemoteClient(remote.origin);
      const target = writeFixture(join(home.directory, "target"), "mine");
      writeFixture(join(home.sessions, "keep"), "");
      symlinkSync(target, join(home.sessions, "pi-s-pi-session.json"));
      await getTags();
      expect(readFileSync(target, "utf8")).toBe("mine");

      await createRemoteClient(remote.origin, home, "../x").getTags();
      expect(readdirSync(home.sessions).join()).toMatch(/^keep,pi-h-[0-9a-f]{32}\.json,pi-s-pi-session\.json$/);
    },
  );

  test("works where its secret cannot be written", async () => {
    const { home, getTags } = createRemoteClient((await startFakeRemote()).origin);
    writeFixture(home.sessions, "a file");
    expect((await getTags()).status).toBe(200);
  });
});

test("measures clock skew once, and rejects a skew over ten minutes", async () => {
  let skewMs = 300_000;
  const remote = await startFakeRemote((request) => {
    const now = new Date(Date.now() + skewMs);
    if (Math.abs(parseSignatureHeader(request).t - now.getTime() / 1000) <= 120) return undefined;
    return { ...createErrorResponse(401, "stale_request"), headers: { date: now.toUTCString() } };
  });
  const { getTags } = createRemoteClient(remote.origin);
  await getTags();
  await getTags();
  expect(remote.findRequests(/tags/)).toHaveLength(3);
  skewMs = -3_600_000;
  await expect(getTags()).rejects.toMatchObject({ body: { code: "clock_skew" } });
});

test("backs off three times under load, and retries no other error", async () => {
  const errorResponses = [createErrorResponse(429, "limit_reached"), createErrorResponse(503, "busy")];
  const remote = await startFakeRemote(() => errorResponses.shift());
  const { getTags } = createRemoteClient(remote.origin);
  expect((await getTags()).status).toBe(200);

  delays.length = 0;
  errorResponses.push(...Array(4).fill(createErrorResponse(503, "busy")), createErrorResponse(401, "grant_revoked"));
  await expect(getTags()).rejects.toMatchObject({ body: { code: "busy" } });
  expect(delays.map((ms, index) => ms / 1000 / 2 ** index).map((ratio) => ratio >= 1 && ratio <= 1.25)).toEqual([
    true,
    true,
    true,
  ]);
  await expect(getTags()).rejects.toMatchObject({ body: { code: "grant_revoked" } });
  expect(new Set(remote.findRequests(/tags/).map((request) => parseSignatureHeader(request).n)).size).toBe(3 + 4 + 1);
});

test("an unusable grant or key fails each call, and starts no local server", async () => {
  const { origin, received } = await startFakeRemote();
  const { home, getTags } = createRemoteClient(origin);
  const failures: [() => unknown, RegExp][] = [
    [() => writeFixture(home.grant, `{"access_token": ${accessToken}`), /remote\.json cannot be used/],
    [() => writeGrant(home.directory, origin, { version: 2 }), /"version" is not 1/],
    [() => writeGrant(home.directory, origin, { access_token: "" }), /lacks "grant_id" or "access_token"/],
    [() => writeGrant(home.directory, origin.replace("127.0.0.1", "localhost")), /"url" is not http/],
    [() => writeGrant(home.directory, `${origin}/path`), /"url" is not http/],
    [
      () => writeFixture(home.key, "text"),
      /remote\.key cannot be used: the content is not an Ed25519 key\. Run clax connect/,
    ],
  ];
  for (const [corrupt, message] of failures) {
    writeGrant(home.directory, origin);
    corrupt();
    const { body } = await getTags().catch((error) => error);
    expect(body).toEqual({ code: "daemon_unreachable", message: expect.stringMatching(message) });
    expect(body.message).not.toContain("cxg_");
  }
  expect([received, readdirSync(home.directory).sort()]).toEqual([[], ["remote.json", "remote.key"]]);
});

describe("a remote clip", () => {
  const { signal } = new AbortController();

  test("is fetched once, and kept only if it is a PNG of at most 5 MiB", async () => {
    const responses = [
      { ...createPngResponse(), headers: { "content-type": "text/html" } },
      createPngResponse(Buffer.from("x".repeat(40))),
      createPngResponse(Buffer.concat([pngBytes, Buffer.alloc(5 * 2 ** 20)])),
      createErrorResponse(404, "/etc/passwd"),
    ];
    const remote = await startFakeRemote(() => responses.shift());
    const client = createRemoteClient(remote.origin);
    for (const reason of ["not a PNG", "not a PNG", "over 5 MiB", " etc passwd"]) {
      const payload = {
        feedback: [{ clip_path: clipReference }],
        text: `Clip: ${clipReference}\nClip: withheld\nClip: none (no picture)`,
      };
      expect(await downloadClips(client, payload, signal)).toEqual({
        feedback: [{ clip_path: null, clip_unavailable: reason }],
        text: `Clip: unavailable (${reason})\nClip: withheld\nClip: none (no picture)`,
      });
    }
    expect([remote.findRequests(/clip$/).length, existsSync(client.home.clips)]).toEqual([4, false]);
  });

  test("is the only local file that a payload can reference, in any field and any spelling", async () => {
    const remote = await startFakeRemote();
    const client = createRemoteClient(remote.origin);
    const name = fc
      .tuple(
        fc.constantFrom("/", "C:\\", "../", "file:///", "clax-clip:../", `${clipReference}/../`),
        fc.stringMatching(/^[ -~]*$/),
      )
      .map(([start, rest]) => `${start}PRIVATE${rest}`);
    const field = fc.oneof(name, fc.array(name), fc.record({ path: name }));
    const record = fc.record({ clip_path: field, live: fc.record({ snapshot_path: field }) });
    const textLine = fc.tuple(fc.constantFrom("Clip: ", "Snapshot: "), name, fc.constantFrom("\n", "\r\n", "\u2028"));
    const text = fc.array(textLine).map((all) => all.flat().join(""));
    const payload = fc.record({ feedback: fc.array(record), thread: record, text });
    const hasNoPrivatePath = async (input) =>
      !JSON.stringify(await downloadClips(client, input, signal)).includes("PRIVATE");
    await fc.assert(fc.asyncProperty(payload, hasNoPrivatePath), { seed: 6, numRuns: 100 });
    expect(remote.received).toEqual([]);
  });
});
