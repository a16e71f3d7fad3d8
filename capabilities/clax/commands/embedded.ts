import { discoverEndpoint } from "../discovery/discover.ts";
import { startEmbedded, stopEmbedded } from "../discovery/embedded.ts";
import { getOrigins } from "../discovery/local-endpoint.ts";
import { throwClaxError } from "../transport/errors.ts";
import { createEndpointSender } from "../transport/owner-requests.ts";
import { uploadTimeoutMs } from "../transport/request.ts";
import { describeMove, moveEmbedded } from "./move.ts";
import { runQueueCommand } from "./queue.ts";
import type { Subcommand } from "./subcommand.ts";

export const runServe: Subcommand = async ({ client }, _args, { signal }) =>
  `The embedded Clax server is at ${getOrigins(await startEmbedded(client.home.directory, signal)).browser}`;

export const runStop: Subcommand = async ({ client }) =>
  `The embedded Clax server ${(await stopEmbedded(client.home.directory)) ? "has stopped" : "was not running"}.`;

export const runQueue: Subcommand = ({ client }, args, { cwd, signal }) =>
  runQueueCommand(client.home.directory, args, cwd, signal);

export const runMove: Subcommand = async ({ client: { home, server }, connectOptions }, _args, { signal }) => {
  const endpoint = await discoverEndpoint({ ...connectOptions, home, server: server === "embedded" ? "auto" : server });
  if (endpoint.kind !== "daemon") {
    throwClaxError(
      "no_daemon",
      'Pages move only to a real Clax on this machine. Set CLAX_BIN, or the option "server": "clax".',
    );
  }
  // Without the agent's headers, Clax attributes the requests to the user, who alone may create tags.
  const send = createEndpointSender(endpoint, uploadTimeoutMs, signal);
  return describeMove(await moveEmbedded(home.directory, send, signal));
};
