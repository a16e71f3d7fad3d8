import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../../base/problems.ts";

/** Receives the browser's redirect at the end of one login. */
export interface RedirectListener extends Disposable {
  redirectUrl: string;
  state: string;
  parameters: Promise<URLSearchParams>;
  /** Resolves `parameters` if `url` has this login's `state`, and returns whether it has. */
  acceptRedirect(url: string): boolean;
}

/** Listens on the loopback interface, on a free port if `fixedPort` is undefined. */
export async function listenForRedirect(fixedPort: number | undefined): Promise<RedirectListener> {
  const state = randomUUID();
  const { promise: parameters, resolve } = Promise.withResolvers<URLSearchParams>();
  function acceptRedirect(url: string): boolean {
    const received = URL.parse(url.trim(), "http://127.0.0.1")?.searchParams;
    if (received?.get("state") !== state) return false;
    resolve(received);
    return true;
  }
  const server = createServer((request, response) => {
    const isAccepted = acceptRedirect(request.url ?? "");
    response.writeHead(isAccepted ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    response.end(isAccepted ? "Close this page and return to the terminal." : "This URL belongs to no current login.");
  });
  await once(server.listen(fixedPort ?? 0, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new Error(`cannot listen for the redirect (${messageOf(error)}). Free the port of "oauth.callbackPort"`);
  });
  // Clients that plugins have registered in advance, with a fixed port, name `localhost` in their redirect URI.
  const host = fixedPort ? "localhost" : "127.0.0.1";
  return {
    redirectUrl: `http://${host}:${(server.address() as AddressInfo).port}/callback`,
    state,
    parameters,
    acceptRedirect,
    [Symbol.dispose]: () => void server.close().closeAllConnections(),
  };
}
