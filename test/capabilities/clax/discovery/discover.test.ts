import { createHash, hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { readConfiguredBinary } from "../../../../capabilities/clax/discovery/daemon/config.ts";
import { runBinary } from "../../../../capabilities/clax/discovery/daemon/run-binary.ts";
import { discoverEndpoint } from "../../../../capabilities/clax/discovery/discover.ts";
import { stopEmbedded } from "../../../../capabilities/clax/discovery/embedded.ts";
import { resolveClaxHome } from "../../../../capabilities/clax/discovery/home.ts";
import { getOrigins } from "../../../../capabilities/clax/discovery/local-endpoint.ts";
import { getBinaryStatus } from "../../../../capabilities/clax/session/server-status.ts";
import { createTemporaryDirectory } from "../../../support/temporary-directory.ts";
import {
  createBinaryScript,
  createErrorResponse,
  createFakeBinary,
  isClaxUnsupported,
  startFakeDaemon,
  writeFixture,
} from "../fakes.ts";
import { invalidReleasesUrl } from "../support.ts";
import { writeGrant } from "./grant.ts";

beforeEach(() => {
  vi.stubEnv("CLAX_BIN", undefined)
    .stubEnv("CLAX_REMOTE", undefined)
    .stubEnv("CLAX_RELEASE_BASE_URL", invalidReleasesUrl);
});
afterEach(() => void vi.unstubAllEnvs());

function createHome() {
  const home = resolveClaxHome(join(createTemporaryDirectory(), "clax"));
  onTestFinished(async () => void (await stopEmbedded(home.directory)));
  const discover = (options = {}) => discoverEndpoint({ home, server: "auto", start: "any", ...options });
  return { home, discover, hasEmbedded: () => existsSync(join(home.directory, "embedded")) };
}

describe.skipIf(isClaxUnsupported)("server discovery", () => {
  test("prefers remote mode, a running daemon, CLAX_BIN, bin, the pinned release, then the embedded server", async () => {
    const { home, discover, hasEmbedded } = createHome();
    const [pinned, configured, named, running] = await Promise.all([1, 2, 3, 4].map(() => startFakeDaemon()));
    const discoverPort = async () => Number(new URL((await discover()).browserUrl).port);
    const stopDaemon = () => writeFixture(home.daemon, "");
    const onPath = createFakeBinary();
    vi.stubEnv("PATH", dirname(onPath.path) + delimiter + process.env.PATH);

    await expect(discover({ start: "real" })).rejects.toThrow("The embedded Clax server is not running.");
    expect(existsSync(home.directory)).toBe(false);
    expect((await discover()).kind).toBe("embedded");
    expect(readdirSync(home.directory)).toEqual(["embedded"]);

    const release = createBinaryScript(pinned);
    writeFixture(home.pinned, release, 0o755);
    writeFixture(`${home.pinned}.sha256`, `${createHash("sha256").update(release).digest("hex")}\n`);
    await expect(discover({ start: "none" })).rejects.toThrow("The Clax daemon is not running.");
    expect(await discoverPort()).toBe(pinned.port);

    stopDaemon();
    writeFixture(home.config, `bin = "${createFakeBinary(configured).path}"\n[serve]\nport = 7480\n`);
    expect(await discoverPort()).toBe(configured.port);

    stopDaemon();
    const binary = createFakeBinary(named);
    vi.stubEnv("CLAX_BIN", binary.path);
    expect(await discoverPort()).toBe(named.port);
    expect(binary.readRuns()).toMatchObject([
      { commandLine: "--version" },
      { commandLine: "serve --json", home: home.directory, channel: "agent" },
    ]);

    running.writeAddressFile(home.directory);
    expect(await discoverPort()).toBe(running.port);
    expect(binary.readRuns()).toHaveLength(2);
    expect(await getBinaryStatus({ home, server: "auto" })).toEqual({ path: binary.path, version: "0.15.0" });
    expect(running.received.map(({ url, headers }) => [url, headers.authorization])).toEqual([["/healthz", undefined]]);

    writeGrant(home.directory, pinned.origin);
    expect(await discover()).toMatchObject({ kind: "remote", browserUrl: pinned.origin });
    expect((await discover({ server: "embedded" })).kind).toBe("embedded");
    vi.stubEnv("CLAX_REMOTE", " 0 ");
    expect(await discoverPort()).toBe(running.port);
    expect([hasEmbedded(), onPath.readRuns()]).toEqual([true, []]);
  });

  test("ignores a daemon.json that is malformed, or whose daemon is dead or unhealthy", async () => {
    const { home, discover } = createHome();
    const { address } = await startFakeDaemon();
    const unhealthy = await startFakeDaemon(() => createErrorResponse(503, "busy"));
    const pids = [2 ** 31 - 1, 0, -1, 1.5, "1"].map((pid) => ({ ...address, pid }));
    for (const content of ["{", "null", "[]", { ...address, token: 1 }, unhealthy.address, ...pids]) {
      writeFixture(home.daemon, content);
      await expect(discover({ start: "none" })).rejects.toThrow("is not running");
    }
    for (const broken of [{ port: 70_000 }, { port: -1 }, { bind: "not an address" }]) {
      writeFixture(home.daemon, { ...address, ...broken });
      await expect(discover({ start: "none" })).rejects.toThrow("is not running");
    }
    writeFixture(home.daemon, address);
    expect((await discover({ start: "none" })).kind).toBe("daemon");
  });

  test("fails on a configured but unusable binary, and names the setting", async () => {
    const { home, discover, hasEmbedded } = createHome();
    const validBinary = createFakeBinary(await startFakeDaemon());
    writeFixture(home.config, `bin = "${validBinary.path}"`);
    const unusable: [string, RegExp][] = [
      [join(home.directory, "missing"), /CLAX_BIN names .*missing, which is not a usable Clax: .*ENOENT/],
      [writeFixture(join(home.directory, "text"), "not a program"), /CLAX_BIN names .*text, .*EACCES/],
      [home.directory, /CLAX_BIN names .*EACCES/],
      ["clax", /CLAX_BIN is "clax", and PATH is not searched/],
      [createFakeBinary({ version: "git version 2" }).path, /output of --version does not begin with "clax"/],
      [
        createFakeBinary({ serve: 'console.error("bad_config"); process.exit(3);' }).path,
        /exited with code 3\. bad_config/,
      ],
      [createFakeBinary({ serve: ";" }).path, /no healthy daemon was found/],
    ];
    for (const [path, message] of unusable) {
      vi.stubEnv("CLAX_BIN", path);
      const error = await discover().catch((thrown) => thrown);
      expect(error.body).toEqual({ code: "daemon_unreachable", message: expect.stringMatching(message) });
    }
    vi.stubEnv("CLAX_BIN", "");
    writeFixture(home.config, `bin = "${home.directory}/missing"`);
    await expect(discover()).rejects.toThrow(`"bin" in ${home.config} names ${home.directory}/missing`);
    expect([validBinary.readRuns(), hasEmbedded()]).toEqual([[], false]);
  });

  test("kills a binary that hangs, and leaves no timer for one that is missing", async () => {
    const { path } = createFakeBinary({ serve: "setInterval(() => {}, 1000);" });
    await expect(runBinary(path, ["serve", "--json"], { timeoutMs: 20 })).rejects.toThrow(
      "serve --json timed out after 0.02 s",
    );
    const countTimers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
    const before = countTimers();
    await expect(runBinary(`${path}.missing`, [], { timeoutMs: 60_000 })).rejects.toThrow("ENOENT");
    expect(countTimers()).toBeLessThanOrEqual(before);
  });

  test("never starts a binary that is older than the last daemon of the home", async () => {
    const { home, discover } = createHome();
    const { address } = await startFakeDaemon();
    writeFixture(home.database, "");
    writeFixture(home.daemon, { ...address, version: "0.100.0" });
    await discover();
    writeFixture(home.daemon, "{}");
    await expect(discover()).rejects.toThrow("is Clax 0.15.0, but Clax 0.100.0 has used");
    const older = createFakeBinary({ address, version: "clax 0.99.0" });
    vi.stubEnv("CLAX_BIN", older.path);
    await expect(discover()).rejects.toThrow("is Clax 0.99.0, but Clax 0.100.0 has used");
    expect(older.readRuns()).toMatchObject([{ commandLine: "--version" }]);

    vi.stubEnv("CLAX_BIN", "");
    const newer = createFakeBinary({ address, version: "clax 0.100.0" }, join(home.releases, "0.100.0", "clax"));
    writeFixture(`${newer.path}.sha256`, hash("sha256", readFileSync(newer.path)));
    expect((await discover()).kind).toBe("daemon");
  });

  test("never uses the embedded server in a home with a daemon's database", async () => {
    const { home, discover, hasEmbedded } = createHome();
    writeFixture(home.database, "");
    await expect(discover()).rejects.toThrow("Clax 0.15.0 could not be installed");
    expect(hasEmbedded()).toBe(false);
  });
});

test.each([
  ["127.0.0.1", "http://127.0.0.1:7480", "http://localhost:7480"],
  ["::1", "http://[::1]:7480", "http://localhost:7480"],
  ["0.0.0.0", "http://127.0.0.1:7480", "http://127.0.0.1:7480"],
  ["::", "http://[::1]:7480", "http://[::1]:7480"],
  ["2001:db8::1", "http://[2001:db8::1]:7480", "http://[2001:db8::1]:7480"],
])("a daemon bound to %s is called at %s and linked at %s", (bind, api, browser) => {
  expect(getOrigins({ bind, port: 7480 })).toEqual({ api, browser });
});

describe("config.toml", () => {
  const clean = '# Clax\nbin = "/opt/zoë/clax"\n\n[serve]\nport = 7480\n';
  const readBinSetting = (content) =>
    readConfiguredBinary(writeFixture(join(createTemporaryDirectory(), "config.toml"), content));

  test.each(
    Object.entries({
      clean,
      "a byte order mark": `\uFEFF${clean}`,
      CRLF: clean.replaceAll("\n", "\r\n"),
      CR: clean.replaceAll("\n", "\r"),
      "UTF-16 LE": Buffer.from(`\uFEFF${clean}`, "utf16le"),
      "UTF-16 BE": Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(),
      "single quotes, tabs and a comment": "\tbin\t=\t'/opt/zoë/clax'  # mine",
      "a quoted key": '"bin"="/opt/zoë/clax"',
      capitals: clean.replace("bin", "Bin"),
      "a huge number in a table": `${clean}size = 9223372036854775807`,
    }),
  )("reads bin with %s", (_name, content) => expect(readBinSetting(content)).toBe("/opt/zoë/clax"));

  test.each(["", '# bin = "/opt/clax"', '[sample]\nbin = "/usr/bin/other"'])("has no bin in %j", (content) => {
    expect(readBinSetting(content)).toBeUndefined();
  });

  test.each([
    ['bin = "clax"', /config\.toml: "bin" is not an absolute path/],
    ['bin = "~/bin/clax"', /"bin" is not an absolute path/],
    ["bin = 7", /"bin" is not an absolute path/],
    ['[serve]\nport = 7480\nbin = "/opt/clax"', /"bin" is under \[serve\]\. Move that line above the first table/],
    ['\nbin = "/a/clax"\nbin = "/b/clax"', /config\.toml:3: /],
    ["bin = /opt/clax", /config\.toml:1: /],
    [`# ${"x".repeat(2 ** 20)}`, /the limit is 1 MiB/],
  ])("rejects case %#", (content, message) => expect(() => readBinSetting(content)).toThrow(message));

  test("keeps the file's secrets out of a syntax error", () => {
    expect(() => readBinSetting('[hosted]\nkey = "s3cret" oops')).toThrow(/^(?![\s\S]*s3cret).*config\.toml:2: /);
  });
});
