import { existsSync } from "node:fs";
import type { Context } from "@cratis/pi";
import { resolveClaxHome } from "../discovery/home.ts";
import type { Options } from "../manifest.types.ts";
import { WatchHistory } from "../session/watch-history.ts";

function hasDaemonConfiguration(): boolean {
  const { grant, daemon, config, pinned, database } = resolveClaxHome();
  return Boolean(process.env.CLAX_BIN) || [grant, daemon, config, pinned, database].some(existsSync);
}

/**
 * Connects at session start if a daemon or remote Clax is configured, or if the session has watches to restore.
 * Otherwise the client is not imported. Never starts the embedded server.
 */
export default async function connectAtSessionStart(context: Context<Options["start"]>): Promise<void> {
  const { options, signal, progress } = context;
  const isWatching = new WatchHistory(context).all.length > 0;
  const isDaemonExpected = options.server === "clax" || (options.server === "auto" && hasDaemonConfiguration());
  if (!isWatching && !isDaemonExpected) return;
  const { getPiClient } = await import("./pi-client.ts");
  const { connection, receiver } = getPiClient(context);
  // On failure, the first tool call retries and reports the error. Until then the polling loop waits for a server.
  await connection
    .connect({ start: "real", signal, progress })
    .catch(() => isWatching && receiver.startPolling("none"));
}
