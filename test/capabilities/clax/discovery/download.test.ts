import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { createSync } from "tar";
import { afterEach, describe, expect, test, vi } from "vitest";
import { discoverEndpoint } from "../../../../capabilities/clax/discovery/discover.ts";
import { resolveClaxHome } from "../../../../capabilities/clax/discovery/home.ts";
import { callOnDemand } from "../../../support/on-demand.ts";
import { pi0 } from "../../../support/pi-versions.ts";
import { createTemporaryDirectory } from "../../../support/temporary-directory.ts";
import { waitUntil } from "../../../support/wait.ts";
import { createBinaryScript, isClaxUnsupported, startFakeDaemon, startHttpServer, writeFixture } from "../fakes.ts";
import { createClaxProject, getClaxHome, parseResult } from "../support.ts";

const targetTriples = ["x86_64", "aarch64"].flatMap((cpu) => [`${cpu}-unknown-linux-musl`, `${cpu}-apple-darwin`]);
const releaseNames = targetTriples.map((target) => `clax-0.15.0-${target}`);

afterEach(() => void vi.unstubAllEnvs());

/** Creates an archive with one directory per target. `writeBinary` creates the binary in each. */
function createArchive(writeBinary: (path: string) => unknown): Buffer {
  const cwd = createTemporaryDirectory();
  for (const name of releaseNames) {
    writeFixture(join(cwd, name, "README.md"), "");
    writeBinary(join(cwd, name, "clax"));
  }
  return Buffer.concat([...createSync({ cwd, gzip: true }, releaseNames)]);
}

const formatChecksums = (archive: Buffer) =>
  releaseNames.map((name) => `${createHash("sha256").update(archive).digest("hex")}  ${name}.tar.gz\n`).join("");

/** Starts a release host that redirects to its files, as GitHub does. `setRelease` changes what it serves. */
async function startReleaseHost() {
  const daemon = await startFakeDaemon();
  const archive = createArchive((path) => writeFixture(path, createBinaryScript(daemon)));
  const validRelease = { archive, sums: formatChecksums(archive), override: undefined };
  const release = { ...validRelease };
  const host = await startHttpServer((request) => {
    const [, file] = /^\/v0\.15\.0\/(.+)/.exec(request.url) ?? [];
    if (file) return { status: 302, headers: { location: `/files/${file}` } };
    if (request.url === "/files/SHA256SUMS") return { body: release.sums };
    if (!releaseNames.some((name) => request.url === `/files/${name}.tar.gz`)) return undefined;
    const headers = { "content-length": String(release.archive.length) };
    return release.override?.(request) ?? { body: release.archive, headers };
  });
  vi.stubEnv("CLAX_RELEASE_BASE_URL", `${host.origin}/`).stubEnv("CLAX_BIN", undefined);
  const home = resolveClaxHome(join(createTemporaryDirectory(), "clax"));
  return {
    ...host,
    daemon,
    home,
    setRelease: (changes = {}) => Object.assign(release, validRelease, changes),
    countDownloads: () => host.findRequests(/\/files\/clax/).length,
    discover: (options = {}) => discoverEndpoint({ home, server: "clax", start: "any", ...options }),
    listReleases: () => (existsSync(home.releases) ? readdirSync(home.releases).sort() : []),
  };
}

describe.skipIf(isClaxUnsupported)("the pinned release", () => {
  test("is downloaded once, with progress, and again only when it has been changed", async () => {
    const { home, daemon, discover, countDownloads, listReleases } = await startReleaseHost();
    const progress = vi.fn();
    await expect(discover({ start: "none" })).rejects.toThrow("is not running");
    expect(countDownloads()).toBe(0);

    expect(await discover({ progress })).toMatchObject({
      kind: "daemon",
      browserUrl: `http://localhost:${daemon.port}`,
    });
    expect(progress).toHaveBeenLastCalledWith("Downloading Clax 0.15.0: 100%");
    expect(readdirSync(join(home.releases, "0.15.0"))).toEqual(["clax", "clax.sha256"]);
    expect([home.directory, home.pinned].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o755]);

    writeFixture(home.daemon, "");
    await discover({ server: "auto" });
    expect(countDownloads()).toBe(1);

    writeFixture(home.daemon, "");
    appendFileSync(home.pinned, `fs.writeFileSync(${JSON.stringify(join(home.directory, "ran"))}, "");`);
    await discover({ server: "auto" });
    expect([countDownloads(), listReleases(), existsSync(join(home.directory, "ran"))]).toEqual([2, ["0.15.0"], false]);
  });

  test("is installed atomically by concurrent calls, which keep the previous release and prune older ones", async () => {
    const { home, discover, listReleases } = await startReleaseHost();
    for (const name of ["0.4.0", "0.6.9", "0.6.10", "0.100.0", ".staging.old", ".staging.new"]) {
      mkdirSync(join(home.releases, name), { recursive: true });
    }
    utimesSync(join(home.releases, ".staging.old"), 0, 0);
    const found = await Promise.all([discover(), discover(), discover()]);
    expect(found.map(({ kind }) => kind)).toEqual(["daemon", "daemon", "daemon"]);
    expect(listReleases()).toEqual([".staging.new", "0.100.0", "0.15.0", "0.6.10"]);
  });

  test("leaves no files when the download is invalid, truncated, timed out or cancelled", async () => {
    const { discover, setRelease, listReleases, countDownloads, close } = await startReleaseHost();
    const createReleaseWithChecksums = (archive: Buffer) => ({ archive, sums: formatChecksums(archive) });
    const truncateResponse = ({ response }) => {
      response.writeHead(200, { "content-length": 9999 }).write("start", () => response.destroy());
      return "pending";
    };
    const failures: [object, RegExp][] = [
      [{ archive: createArchive((path) => writeFixture(path, "other")) }, /does not match the release's checksum/],
      [{ sums: "" }, /SHA256SUMS does not list clax-0\.15\.0-/],
      [{ override: () => ({ status: 404 }) }, /returned HTTP status 404/],
      [{ override: truncateResponse }, /other side closed/],
      [createReleaseWithChecksums(Buffer.from("<html>")), /the archive has no|Unrecognized archive/],
      [
        createReleaseWithChecksums(createArchive((path) => symlinkSync("README.md", path))),
        /the archive has no clax-0\.15\.0-.*\/clax/,
      ],
      [
        createReleaseWithChecksums(
          createArchive((path) => writeFixture(path, createBinaryScript({ version: "clax 0.7.0" }))),
        ),
        /does not run as clax/,
      ],
    ];
    for (const [failure, message] of failures) {
      setRelease(failure);
      await expect(discover()).rejects.toThrow(message);
      expect(listReleases()).toEqual([]);
    }

    setRelease({ override: () => "pending" });
    const [cancel, before] = [new AbortController(), countDownloads()];
    void waitUntil(() => countDownloads() > before).then(() => cancel.abort());
    await expect(discover({ signal: cancel.signal })).rejects.toThrow("aborted");
    vi.stubEnv("CLAX_DOWNLOAD_TIMEOUT", "0.05");
    await expect(discover()).rejects.toThrow("timed out after 0.05 s (CLAX_DOWNLOAD_TIMEOUT). Try again, set CLAX_BIN");
    vi.stubEnv("CLAX_DOWNLOAD_TIMEOUT", undefined);
    close();
    await expect(discover()).rejects.toThrow(/ECONNREFUSED|ECONNRESET|other side closed/);
    expect(listReleases()).toEqual([]);
  });

  test('is downloaded for "server": "clax" with an empty PATH, and a project setting requires consent', async () => {
    const { origin, daemon, countDownloads } = await startReleaseHost();
    const files = { ".cratis/ai.json": { capabilities: { clax: { enabled: true, server: "clax" } } } };
    const project = createClaxProject({ piVersion: pi0, files, env: { CLAX_RELEASE_BASE_URL: origin, PATH: "" } });
    expect((await project.cli("clax", "status")).stdout).toContain("Embedded Clax server: not running");
    await project.cli("trust");
    const pi = await project.run({ script: [callOnDemand("clax_list")] });
    expect(parseResult(pi.results[0].text).artifacts).toEqual([]);
    const updates = pi.events.filter(({ type }) => type === "tool_execution_update");
    expect(updates.at(-1).partialResult.content[0].text).toBe("Downloading Clax 0.15.0: 100%");
    expect([countDownloads(), daemon.findRequests(/GET \/api\/artifacts/).length]).toEqual([1, 1]);
    expect(readdirSync(getClaxHome(project))).toEqual(["bin", "daemon.json"]);
  });
});
