import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { getRequestListener } from "@hono/node-server";
import {
  type EmbeddedContents,
  type EmbeddedPaths,
  type EmbeddedServer,
  getPackagedServer,
  readStateFile,
} from "../../../capabilities/clax/protocol/embedded.ts";
import { createApp } from "../http/app.ts";
import { createServices, type Services } from "../services.ts";
import { assertNotEmptied } from "../storage/integrity.ts";
import { createStores, type Stores } from "../stores.ts";
import { getTimestamp } from "../time.ts";
import { getCandidatePorts, listenOnFreePort } from "./listen.ts";

const sweepIntervalMs = 2_000;
/** Delay before exit, so that the responses to pending polls are sent. */
const shutdownDelayMs = 50;

/** Starts the server, which runs until shutdown. The caller must hold the lock at `paths.lock`. */
export async function runServer(paths: EmbeddedPaths): Promise<void> {
  const ports = getCandidatePorts(process.env.CRATIS_PI_CLAX_PORT, await readStateFile<number>(paths.port));
  const identity = { pid: process.pid, version: getPackagedServer().version, started_at: getTimestamp() };
  await assertNotEmptied(paths);
  const services: Services = createServices(createStores(paths), () => boundServer.port);
  const handleRequest = getRequestListener(createApp(services, identity, shutDown).fetch);
  const boundServer = await listenOnFreePort(ports, (request, response) => {
    // A client that cannot parse server.json sends a health check, and then reads the file again.
    if (request.url === "/healthz") runAndLogErrors(repairAddressFile);
    return handleRequest(request, response);
  });
  const address: EmbeddedServer = {
    ...identity,
    port: boundServer.port,
    token: services.access.token,
    bind: "127.0.0.1",
  };

  function repairAddressFile(): void {
    if (existsSync(paths.address) && !readFileSync(paths.address, "utf8").endsWith("}"))
      writeStateFile(paths.address, address);
  }

  function shutDown(): void {
    rmSync(paths.address, { force: true });
    boundServer.close();
    services.events.close();
    setTimeout(() => {
      // Checkpoint, so that a copy of the database file without its write-ahead log is complete.
      runAndLogErrors(() => services.database.exec("PRAGMA wal_checkpoint(TRUNCATE)"));
      process.exit();
    }, shutdownDelayMs);
  }

  syncContentsFile(services, paths.contents);
  writeStateFile(paths.port, boundServer.port);
  writeStateFile(paths.address, address);
  process.on("SIGTERM", shutDown).on("SIGINT", shutDown);
  // Shut down if server.json is deleted: clients cannot discover this server, and its lock would block a new one.
  setInterval(
    () => (existsSync(paths.address) ? runAndLogErrors(() => sweepExpired(services)) : shutDown()),
    sweepIntervalMs,
  );
}

/** Maintains the page count in the file at `path`, so that `status` can read it without a server or SQLite. */
function syncContentsFile({ artifacts, events }: Stores, path: string): void {
  const writeContents = (): void =>
    runAndLogErrors(() => writeStateFile<EmbeddedContents>(path, { pages: artifacts.count() }));
  writeContents();
  events.subscribe((change) => {
    if (change.type === "artifact_deleted" || (change.type === "version" && change.n === 1)) writeContents();
  });
}

function sweepExpired({ working, drafts, sessionService }: Services): void {
  working.sweep();
  drafts.sweep();
  sessionService.sweep();
}

function writeStateFile<T>(path: string, value: T): void {
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
}

/** Runs a background `operation`, whose failure (on a full disk, for example) must not terminate the process. */
function runAndLogErrors(operation: () => void): void {
  try {
    operation();
  } catch (error) {
    console.error(getTimestamp(), error);
  }
}
