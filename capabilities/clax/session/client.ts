import type { BaseContext } from "@cratis/pi";
import { type ClaxHome, resolveClaxHome } from "../discovery/home.ts";
import type { ServerOption } from "../discovery/options.ts";
import { Connection } from "./connection.ts";
import type { DraftRenewer } from "./draft-renewer.ts";
import type { KnownVersions } from "./known-versions.ts";
import type { Registration } from "./registration.ts";
import type { WatchHistory } from "./watch-history.ts";

export interface ClaxOptions {
  server: ServerOption;
}

export interface Client {
  home: ClaxHome;
  server: ServerOption;
  connection: Connection;
}

export interface PiClient extends Client {
  registration: Registration;
  versions: KnownVersions;
  watches: WatchHistory;
  drafts: DraftRenewer;
  receiver: { acknowledgeAnswerWhenStored(questionId: string): void };
}

/** Creates the client for `cratis-pi clax`, which registers no Clax session. */
export function createShellClient({ options: { server }, sessionSignal }: BaseContext<ClaxOptions>): Client {
  const home = resolveClaxHome();
  return { home, server, connection: new Connection({ home, server, sessionSignal }) };
}
