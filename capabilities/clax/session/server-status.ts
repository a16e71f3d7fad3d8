import { cliCommand, messageOf } from "@cratis/pi";
import { checkBinary, findBinarySource } from "../discovery/daemon/binary.ts";
import { runBinary } from "../discovery/daemon/run-binary.ts";
import { readEmbeddedContents } from "../discovery/embedded.ts";
import { parseJsonObject } from "../transport/http.ts";
import type { Client } from "./client.ts";
import type { Requester } from "./requester.ts";

export type BinaryStatus = { path: string; version: string } | { path: null; version: null; error: string };

/** Returns null for a remote Clax, which does not report its version. */
export async function getServerVersion(requester: Requester): Promise<string | null> {
  if ((await requester.connect()).endpoint.kind === "remote") return null;
  const version = parseJsonObject(await requester.send("GET", "/healthz"))?.version;
  return typeof version === "string" ? version : null;
}

/** Describes the Clax binary that would be started. Downloads nothing. */
export async function getBinaryStatus({ home, server }: Client, signal?: AbortSignal): Promise<BinaryStatus> {
  try {
    const source = findBinarySource(home, server);
    if (!source) throw new Error('No Clax binary is installed, and neither CLAX_BIN nor "bin" in config.toml is set.');
    return { path: source.path, version: (await checkBinary(source, signal)).replace(/^clax /, "") };
  } catch (error) {
    return { path: null, version: null, error: messageOf(error) };
  }
}

/** Returns `upgrade_held`, a daemon upgrade that was rolled back. Only the binary reports it. */
export const getHeldUpgrade = ({ home }: Client, binary: string, signal: AbortSignal): Promise<unknown> =>
  runBinary(binary, ["status", "--json"], { env: { CLAX_HOME: home.directory }, timeoutMs: 3_000, signal })
    .then((output) => JSON.parse(output).upgrade_held ?? undefined)
    .catch(() => undefined);

/** Returns a notice if the embedded store has pages, which a daemon's gallery does not show. */
export async function describeEmbeddedPages({ home }: Client): Promise<string | undefined> {
  const { pages } = await readEmbeddedContents(home.directory);
  if (pages === 0) return undefined;
  const summary = pages === 1 ? "1 page remains" : `${pages} pages remain`;
  return `${summary} in the embedded server. To copy to this Clax, run: ${cliCommand("clax move")}`;
}
