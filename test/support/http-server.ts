import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** Starts an HTTP server on loopback. It keeps idle connections open, for the reason in host/testing/model.ts. */
export async function startLoopbackServer(listener: RequestListener, requestedPort = 0) {
  const server = createServer({ keepAliveTimeout: 0 }, listener);
  await once(server.listen(requestedPort, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { port, origin: `http://127.0.0.1:${port}`, close: () => void server.close().closeAllConnections() };
}
