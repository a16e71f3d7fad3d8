import { isIPv6 } from "node:net";
import { writeAtomically } from "@cratis/pi";
import { readStateFile } from "../protocol/embedded.ts";
import { isRunning } from "../protocol/is-running.ts";
import { addBearerToken, type Endpoint, parseResponseError, sendHttpRequest } from "../transport/http.ts";
import { healthTimeoutMs } from "../transport/request.ts";
import type { ClaxHome } from "./home.ts";

interface ServerAddress {
  port: number;
  bind: string;
  token: string;
}

const loopbackByWildcard: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export function getOrigins({ bind, port }: Omit<ServerAddress, "token">): { api: string; browser: string } {
  const host = loopbackByWildcard[bind] ?? bind;
  const api = `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return { api, browser: bind.startsWith("127.") || bind === "::1" ? `http://localhost:${port}` : api };
}

export function createLocalEndpoint(kind: "daemon" | "embedded", address: ServerAddress): Endpoint {
  const { api, browser } = getOrigins(address);
  const { token } = address;
  return {
    kind,
    token,
    browserUrl: browser,
    send: (request) => sendHttpRequest(api, addBearerToken(request, token)),
  };
}

/** Returns the running daemon of `home`, if any. Starts no process, and sends no token. */
export async function findDaemon(home: ClaxHome): Promise<Endpoint | undefined> {
  const { port, pid, bind, token, version } = (await readStateFile<Record<string, unknown>>(home.daemon)) ?? {};
  if (typeof port !== "number" || typeof bind !== "string" || typeof token !== "string" || !isRunning(pid)) {
    return undefined;
  }
  const health = sendHttpRequest(getOrigins({ bind, port }).api, {
    method: "GET",
    path: "/healthz",
    timeoutMs: healthTimeoutMs,
  });
  const isHealthy = await health.then((response) => !parseResponseError(response)).catch(() => false);
  if (!isHealthy) return undefined;
  await recordDaemonVersion(home, version).catch(() => undefined);
  return createLocalEndpoint("daemon", { port, bind, token });
}

/** A daemon deletes daemon.json when it stops, so its version is kept for the check before the next start. */
async function recordDaemonVersion({ lastDaemon }: ClaxHome, version: unknown): Promise<void> {
  if (typeof version === "string" && (await readStateFile<{ version?: string }>(lastDaemon))?.version !== version)
    writeAtomically(lastDaemon, JSON.stringify({ version }));
}
