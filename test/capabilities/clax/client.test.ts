import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { readClipImages } from "../../../capabilities/clax/comments/clips.ts";
import { isArtifactId } from "../../../capabilities/clax/protocol/ids.ts";
import { isOnServer, parseReference } from "../../../capabilities/clax/protocol/references.ts";
import { captureGitState } from "../../../capabilities/clax/session/git-state.ts";
import { sendHttpRequest } from "../../../capabilities/clax/transport/http.ts";
import { runGit } from "../../support/git.ts";
import { createTemporaryDirectory } from "../../support/temporary-directory.ts";
import { waitUntil } from "../../support/wait.ts";
import { startHttpServer, writeFixture } from "./fakes.ts";
import { pngBytes } from "./support.ts";

const propertyOptions = { seed: 6, numRuns: 200 };
const artifactIdArbitrary = fc.stringMatching(/^[0-9abcdefghjkmnpqrstvwxyz]{12}$/);

test("each URL form parses to its artifact ID and version, ignoring the query and fragment", async () => {
  const suffix = fc.oneof(
    fc.constant(""),
    fc.string().map((rest) => `?${rest}`),
    fc.string().map((rest) => `#${rest}`),
  );
  const property = fc.property(artifactIdArbitrary, fc.nat(2 ** 31 - 1), suffix, (id, n, end) => {
    const site = `http://${id}.localhost:7480`;
    const pinned = [`/a/${id}/v/${n}`, `http://localhost:7480/c/${id}/v/${n}/x.css`, `${site}/_clax/v/${n}/`];
    const current = [id, `/a/${id}`, `${site}/v/${n}/`, `/a/${id}/v/0${n}`, `/a/${id}/v/${2 ** 32 + n}`];
    for (const url of pinned) expect(parseReference(url + end)).toEqual({ id, version: n });
    for (const url of current) expect(parseReference(url + end)).toEqual({ id });
  });
  await fc.assert(property, propertyOptions);
});

test("no input parses to an ID that could escape its route", async () => {
  const fragment = fc.oneof(
    artifactIdArbitrary,
    fc.string(),
    fc.constantFrom("/a/", "/", "..", "%2f", ".localhost", "http://"),
  );
  const isSafe = (fragments) => {
    const reference = parseReference(fragments.join(""));
    return !reference || isArtifactId(reference.id);
  };
  await fc.assert(fc.property(fc.array(fragment), isSafe), propertyOptions);
});

test.each([
  ["http://127.0.0.1:7480/a", "http://localhost:7480", true],
  ["http://laptop.example:7480/a", "http://192.168.1.5:7480", true],
  ["http://localhost:5173/a", "http://localhost:7480", false],
  ["https://localhost:7480/a", "http://localhost:7480", false],
  ["http://page.clax.example/", "http://clax.example", true],
  ["http://notclax.example/", "http://clax.example", false],
  ["http://localhost:7480/a", "http://203.0.113.5:7480", false],
])("%s is on %s: %s", (url, server, expected) => expect(isOnServer(new URL(url), new URL(server))).toBe(expected));

test("a write that times out reports that it may have been applied, and closes its connection", async () => {
  const { origin, received } = await startHttpServer(() => "pending");
  // With fake timers, the timeout fires only after the server has received the request.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const response = sendHttpRequest(origin, { method: "POST", path: "/api/artifacts", timeoutMs: 20 });
  const request = await waitUntil(() => received[0]);
  expect(request.isOpen).toBe(true);
  vi.advanceTimersByTime(20);
  await expect(response).rejects.toMatchObject({
    body: { code: "timeout", message: expect.stringContaining("may have been made") },
  });
  await waitUntil(() => !request.isOpen);
  expect(received).toHaveLength(1);
});

test("only clips that a provider accepts become images, at most four", async () => {
  const directory = createTemporaryDirectory();
  const oversizedPng = Buffer.from(pngBytes);
  oversizedPng.writeUInt32BE(9000, 16);
  const writeClips = (...contents) =>
    contents.map((content, index) => ({ clip_path: writeFixture(join(directory, `${index}`), content) }));
  expect(
    await readClipImages(writeClips("text", oversizedPng, Buffer.concat([pngBytes, Buffer.alloc(2 ** 20)]))),
  ).toEqual([]);
  expect(
    await readClipImages([{ clip_path: directory }, { clip_path: join(directory, "gone") }, { clip_path: null }]),
  ).toEqual([]);
  const image = { type: "image", mimeType: "image/png", data: pngBytes.toString("base64") };
  expect(await readClipImages(writeClips(pngBytes, pngBytes, pngBytes, pngBytes, pngBytes))).toEqual([
    image,
    image,
    image,
    image,
  ]);
});

test("the captured Git state contains no credentials", async () => {
  const root = createTemporaryDirectory();
  expect(await captureGitState(root)).toEqual({ git_capture: "not-a-repo" });
  runGit(root, "init");
  runGit(root, "remote", "add", "origin", "https://user:p@ss@git.example/shop.git?token=secret");
  writeFixture(join(root, "a.txt"), "one");
  runGit(root, "add", ".");
  runGit(root, "commit", "--message=One");
  writeFixture(join(root, "a.txt"), "two");
  writeFixture(join(root, "b.txt"), "new");

  // Disable the timeout, which a busy machine would exceed.
  const timeoutSpy = vi.spyOn(AbortSignal, "timeout").mockReturnValue(new AbortController().signal);
  expect(await captureGitState(root)).toMatchObject({
    remote: "origin",
    remote_url: "https://git.example/shop.git",
    branch: "main",
    head: runGit(root, "rev-parse", "HEAD").trim(),
    dirty: true,
    diff_sha256: expect.stringMatching(/^sha256:[0-9a-f]{64}$/),
    untracked: 1,
  });
  timeoutSpy.mockReturnValue(AbortSignal.abort());
  expect(await captureGitState(root)).toEqual({ git_capture: "timeout" });
  timeoutSpy.mockRestore();
});
