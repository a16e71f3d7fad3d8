import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { access, constants, mkdir, open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type EmbeddedContents,
  type EmbeddedServer,
  getEmbeddedPaths,
  getPackagedServer,
  readStateFile,
  type StartReport,
} from "../protocol/embedded.ts";
import { hasErrorCode } from "../transport/errors.ts";
import { createEmbeddedSender, RejectionError, requestBytes, requestJson } from "../transport/owner-requests.ts";
import { healthTimeoutMs } from "../transport/request.ts";
import { compareVersions } from "./daemon/release.ts";
import { runBinary } from "./daemon/run-binary.ts";

/** Pi's standalone build is a Bun executable, and the server needs Node's `node:sqlite`. */
const nodeExecutable = process.versions.bun ? "node" : process.execPath;
const controlTimeoutMs = 30_000;
const pollIntervalMs = 20;
/** The time that a server launched by another process has to respond before this process launches again. */
const relaunchDelayMs = 1_000;

/** After a crash another process may own `port`, so the health check sends no token. */
function requestHealth(port: number): Promise<Partial<EmbeddedServer> | undefined> {
  const send = createEmbeddedSender({ port, token: "" }, healthTimeoutMs);
  return requestJson<Partial<EmbeddedServer>>(send, "GET", "/healthz").catch(() => undefined);
}

/** Reads server.json. A running server rewrites a truncated one when it receives a health check. */
async function readAddress(home: string): Promise<EmbeddedServer | undefined> {
  const paths = getEmbeddedPaths(home);
  const server = await readStateFile<EmbeddedServer>(paths.address);
  if (server || !existsSync(paths.address)) return server;
  const port = await readStateFile<number>(paths.port);
  return port && (await requestHealth(port)) ? readStateFile(paths.address) : undefined;
}

/** Returns the running embedded server of `home`, if any. Starts no process. */
export async function findEmbedded(home: string): Promise<EmbeddedServer | undefined> {
  const server = await readAddress(home);
  if (!server) return undefined;
  const health = await requestHealth(server.port);
  return health?.pid === server.pid && health.started_at === server.started_at ? server : undefined;
}

/**
 * Returns the embedded server of `home`. Starts it if necessary, and replaces one from an older package version. Safe
 * to call from concurrent processes: one server acquires the directory lock, and every caller gets that server.
 */
export async function startEmbedded(home: string, signal?: AbortSignal): Promise<EmbeddedServer> {
  const { entry, version } = getPackagedServer();
  const deadline = Date.now() + controlTimeoutMs;
  let nextLaunchAt = 0;
  while (Date.now() < deadline) {
    signal?.throwIfAborted();
    const server = await findEmbedded(home);
    if (server && compareVersions(server.version, version) >= 0) return server;
    if (server) await stopServer(server);
    else if (Date.now() < nextLaunchAt) await sleep(pollIntervalMs);
    else {
      const report = await launchServer(entry, resolve(home), signal);
      if (report.state === "failed") throw createStartError(home, report.reason);
      nextLaunchAt = Date.now() + relaunchDelayMs;
    }
  }
  throw createStartError(
    home,
    "another server process holds the directory lock but does not respond. End that process and try again.",
  );
}

/** Stops the server and waits until it releases its directory. Returns false if none was running. */
export async function stopEmbedded(home: string): Promise<boolean> {
  const server = await findEmbedded(home);
  if (server) await stopServer(server);
  return server !== undefined;
}

/** Returns the stored page count, whether or not the server is running. Starts no process. */
export async function readEmbeddedContents(home: string): Promise<EmbeddedContents> {
  return (await readStateFile<EmbeddedContents>(getEmbeddedPaths(home).contents)) ?? { pages: 0 };
}

/** Throws unless the server's directory can be written or created. Writes nothing. */
export async function checkWritable(home: string): Promise<void> {
  const { directory } = getEmbeddedPaths(home);
  let existing = directory;
  while (!existsSync(existing) && existing !== dirname(existing)) existing = dirname(existing);
  await access(existing, constants.W_OK).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(
      `${directory} cannot be written (${code}). Make it writable, or set CLAX_HOME to a writable directory.`,
    );
  });
}

/** Throws if the stored database is damaged. Uses a child process, because Bun has no `node:sqlite`. */
export async function checkDatabase(home: string, signal: AbortSignal): Promise<void> {
  if (!existsSync(getEmbeddedPaths(home).database)) return;
  const args = [getPackagedServer().entry, home, "--check"];
  const problem = (await runBinary(nodeExecutable, args, { timeoutMs: 120_000, signal })).trim();
  if (problem) throw new Error(problem);
}

async function launchServer(entry: string, home: string, signal?: AbortSignal): Promise<StartReport> {
  const paths = getEmbeddedPaths(home);
  await checkWritable(home);
  await mkdir(paths.directory, { recursive: true, mode: 0o700 });
  const log = await open(paths.log, "a", 0o600);
  // The flag and the variable limit memory use: V8 and glibc would otherwise retain freed memory.
  const child = spawn(nodeExecutable, ["--max-semi-space-size=1", entry, home], {
    cwd: paths.directory,
    env: { ...process.env, MALLOC_TRIM_THRESHOLD_: "262144" },
    detached: true,
    windowsHide: true,
    stdio: ["ignore", log.fd, log.fd, "ipc"],
  });
  const settled = new AbortController();
  const timerSignal = AbortSignal.any([settled.signal, ...(signal ? [signal] : [])]);
  try {
    return await Promise.race([
      waitForStartReport(child),
      sleep(controlTimeoutMs, createFailedReport(`startup timed out after ${controlTimeoutMs} ms.`), {
        signal: timerSignal,
      }),
    ]);
  } finally {
    settled.abort();
    if (child.connected) child.disconnect();
    child.unref();
    await log.close();
  }
}

const createFailedReport = (reason: string): StartReport => ({ state: "failed", reason });

function waitForStartReport(child: ChildProcess): Promise<StartReport> {
  return new Promise((resolveReport) => {
    child.on("message", resolveReport);
    child.on("error", (error) => resolveReport(createFailedReport(`${error.message}.`)));
    child.on("disconnect", () => resolveReport(createFailedReport("the process exited without a start report.")));
  });
}

/** Returns after the process has exited, which resets the connection. */
async function stopServer(server: EmbeddedServer): Promise<void> {
  await requestBytes(createEmbeddedSender(server, controlTimeoutMs), "POST", "/api/shutdown").catch((error) => {
    // "unauthorized" means that another process has already replaced the server.
    const isReplaced = error instanceof RejectionError && error.code === "unauthorized";
    if (!isReplaced && !hasErrorCode(error, "daemon_unreachable")) throw error;
  });
}

function createStartError(home: string, reason: string): Error {
  return new Error(`The embedded Clax server did not start: ${reason} Its log is ${getEmbeddedPaths(home).log}.`);
}
