import { existsSync } from "node:fs";
import { messageOf } from "@cratis/pi";
import { getEmbeddedPaths } from "../protocol/embedded.ts";
import { NotConnectedError, throwClaxError, toClaxError } from "../transport/errors.ts";
import type { Endpoint } from "../transport/http.ts";
import { findEmbedded, startEmbedded } from "./embedded.ts";
import type { ClaxHome } from "./home.ts";
import { createLocalEndpoint, findDaemon } from "./local-endpoint.ts";
import type { DiscoveryOptions } from "./options.ts";

export const isRemote = ({ grant }: ClaxHome): boolean => process.env.CLAX_REMOTE?.trim() !== "0" && existsSync(grant);

/** Returns the first available of: a remote Clax, a running daemon, a newly started daemon, the embedded server. */
export function discoverEndpoint(options: DiscoveryOptions): Promise<Endpoint> {
  return selectEndpoint(options).catch((error: unknown) => {
    throw toClaxError(error, "daemon_unreachable");
  });
}

async function selectEndpoint(options: DiscoveryOptions): Promise<Endpoint> {
  const { home, server, start } = options;
  if (server === "embedded") return discoverEmbedded(options);
  if (isRemote(home)) return (await import("./remote/endpoint.ts")).createRemoteEndpoint(home);
  const running = await findDaemon(home);
  if (running) return running;
  const { findBinarySource, startDaemon } = await import("./daemon/binary.ts");
  const source = findBinarySource(home, server);
  if (!source) return discoverEmbedded(options);
  if (start === "none") throw createNotRunningError("The Clax daemon", home.log);
  await startDaemon(source, options);
  return (
    (await findDaemon(home)) ??
    throwClaxError(
      "daemon_unreachable",
      '"clax serve" exited with code 0, but no healthy daemon was found through daemon.json.',
    )
  );
}

async function discoverEmbedded({ home: { directory }, start, signal }: DiscoveryOptions): Promise<Endpoint> {
  const { log } = getEmbeddedPaths(directory);
  const server = await (start === "any" ? startEmbedded(directory, signal) : findEmbedded(directory)).catch(
    (error: unknown) => throwClaxError("daemon_unreachable", messageOf(error), { log }),
  );
  if (!server) throw createNotRunningError("The embedded Clax server", log);
  return createLocalEndpoint("embedded", server);
}

const createNotRunningError = (subject: string, log: string): NotConnectedError =>
  new NotConnectedError({ code: "daemon_unreachable", message: `${subject} is not running.`, log });
