import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";

const portVariable = "CRATIS_PI_CLAX_PORT";
/** Outside the Clax daemon's range of 7480 to 7500. */
const firstPort = 7580;
const portCount = 21;

export interface BoundServer {
  port: number;
  close(): void;
}

/** Returns the ports to try, in order. `previousPort` is first, so that existing links remain valid. */
export function getCandidatePorts(setting: string | undefined, previousPort: number | undefined): number[] {
  const previousPorts = previousPort === undefined ? [] : [previousPort];
  if (!setting) return [...previousPorts, ...Array.from({ length: portCount }, (_, offset) => firstPort + offset)];
  if (!/^\d+$/.test(setting) || Number(setting) > 65_535) {
    throw new Error(`${portVariable} is "${setting}". Set it to a port from 1 to 65535, or to 0 for any.`);
  }
  // The operating system picks a free IPv4 port, which may be in use for IPv6, so port 0 is tried three times.
  return Number(setting) === 0 ? [...previousPorts, 0, 0, 0] : [Number(setting)];
}

export async function listenOnFreePort(ports: number[], listener: RequestListener): Promise<BoundServer> {
  for (const port of ports) {
    const boundServer = await listenOnLoopback(port, listener);
    if (boundServer) return boundServer;
  }
  throw new Error(`Port ${[...new Set(ports)].join(", ")} is in use. Set ${portVariable} to a free port.`);
}

/** Binds both loopback addresses, because a browser may resolve `localhost` to either. */
async function listenOnLoopback(requestedPort: number, listener: RequestListener): Promise<BoundServer | undefined> {
  const servers: Server[] = [];
  let port = requestedPort;
  const close = (): void => {
    for (const server of servers) server.close();
  };
  for (const host of ["127.0.0.1", "::1"]) {
    // The timeout exceeds clients' idle timeouts, so the server never closes a connection that a client is reusing.
    const server = createServer({ keepAliveTimeout: 120_000 }, listener).listen(port, host);
    try {
      await once(server, "listening");
      servers.push(server);
      port = (server.address() as AddressInfo).port;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (host === "::1" && (code === "EADDRNOTAVAIL" || code === "EAFNOSUPPORT")) continue;
      close();
      // Windows returns EACCES for a reserved port.
      if (code === "EADDRINUSE" || code === "EACCES") return undefined;
      throw error;
    }
  }
  return { port, close };
}
