import { messageOf } from "@cratis/pi";
import { checkBinary, findBinarySource } from "../discovery/daemon/binary.ts";
import { isRemote } from "../discovery/discover.ts";
import { checkDatabase, checkWritable, findEmbedded } from "../discovery/embedded.ts";
import { getOrigins } from "../discovery/local-endpoint.ts";
import { readGrant } from "../discovery/remote/grant.ts";
import { getEmbeddedPaths } from "../protocol/embedded.ts";
import type { Client } from "../session/client.ts";
import { Requester } from "../session/requester.ts";
import { describeEmbeddedPages, getServerVersion } from "../session/server-status.ts";
import { NotConnectedError } from "../transport/errors.ts";
import { sessionRoute } from "../transport/request.ts";
import type { Subcommand } from "./subcommand.ts";

const serverLabels = { daemon: "Clax daemon", embedded: "Embedded Clax server", remote: "Remote Clax" };

/** Returns the kind of server that the next call would use if none is running. */
function predictServerKind({ home, server }: Client): keyof typeof serverLabels {
  if (server === "embedded") return "embedded";
  if (isRemote(home)) return "remote";
  return findBinarySource(home, server) ? "daemon" : "embedded";
}

/** Returns status lines for the embedded server while another server is in use. */
async function describeUnusedEmbeddedServer(client: Client): Promise<(string | undefined)[]> {
  const running = await findEmbedded(client.home.directory);
  return [
    running && `${serverLabels.embedded} at ${getOrigins(running).browser}, not in use`,
    await describeEmbeddedPages(client),
  ];
}

/** Returns the status lines, and a requester if a server is running. Starts no server. */
async function inspectServer({
  client,
  connectOptions,
}: Requester): Promise<{ requester?: Requester; lines: string[] }> {
  const requester = new Requester(client, { ...connectOptions, start: "none" });
  const version = await getServerVersion(requester).catch((error: unknown) => {
    const isStopped = error instanceof NotConnectedError && predictServerKind(client) !== "remote";
    return isStopped ? undefined : Promise.reject(error);
  });
  const binding = version === undefined ? undefined : await requester.connect();
  const kind = binding?.endpoint.kind ?? predictServerKind(client);
  const lines = [
    binding
      ? `${serverLabels[kind]} at ${requester.resolveUrl()}${version ? `, version ${version}` : ""}`
      : `${serverLabels[kind]}: not running. It starts on first use.`,
    binding?.session && `Session ${binding.session.id}`,
    ...(kind === "embedded" ? [] : await describeUnusedEmbeddedServer(client)),
  ];
  return { requester: binding && requester, lines: lines.flatMap((line) => line || []) };
}

export const runStatus: Subcommand = async (requester) => (await inspectServer(requester)).lines.join("\n");

async function checkSetup(client: Client, signal: AbortSignal): Promise<string> {
  const { home, server } = client;
  const serverKind = predictServerKind(client);
  if (serverKind === "remote") return `Connected to ${readGrant(home).url.origin}, with a usable key`;
  const source = serverKind === "daemon" && findBinarySource(home, server);
  if (source) return `${await checkBinary(source, signal)} at ${source.path}, whose log is ${home.log}`;
  await checkWritable(home.directory);
  await checkDatabase(home.directory, signal);
  return `Embedded server, whose log is ${getEmbeddedPaths(home.directory).log}`;
}

async function checkServer(commandRequester: Requester): Promise<string> {
  const { requester, lines } = await inspectServer(commandRequester);
  // Unlike the health check, these routes require valid credentials.
  await requester?.send("GET", (await requester.connect()).session ? sessionRoute : "/api/tags");
  return lines.join("\n      ");
}

export const runDoctor: Subcommand = async (requester, _args, { signal }) => {
  const checks = await Promise.allSettled([checkSetup(requester.client, signal), checkServer(requester)]);
  const lines = checks.map((check) =>
    check.status === "fulfilled" ? `ok    ${check.value}` : `FAIL  ${messageOf(check.reason)}`,
  );
  return {
    text: [`Clax home: ${requester.client.home.directory}`, ...new Set(lines)].join("\n"),
    failed: checks.some((check) => check.status === "rejected"),
  };
};
