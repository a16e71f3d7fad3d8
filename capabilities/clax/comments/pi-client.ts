import type { Context } from "@cratis/pi";
import { resolveClaxHome } from "../discovery/home.ts";
import { setAgentChannel } from "../session/agent-channel.ts";
import type { ClaxOptions, PiClient } from "../session/client.ts";
import { Connection } from "../session/connection.ts";
import { DraftRenewer } from "../session/draft-renewer.ts";
import { KnownVersions } from "../session/known-versions.ts";
import { Registration } from "../session/registration.ts";
import { WatchHistory } from "../session/watch-history.ts";
import { restoreWatches } from "../session/watch-requests.ts";
import { reportActivity } from "./activity.ts";
import { FeedbackReceiver } from "./feedback-receiver.ts";

interface ReceivingClient extends PiClient {
  receiver: FeedbackReceiver;
}

function createPiClient(context: Context<ClaxOptions>): ReceivingClient {
  const { cwd, options, pi, sessionSignal } = context;
  const { server } = options;
  const { sessionManager } = pi;
  const home = resolveClaxHome();
  const registration = new Registration(home, {
    cwd,
    id: sessionManager.getSessionId(),
    transcript: sessionManager.getSessionFile(),
  });
  const watches = new WatchHistory(context);
  const connection: Connection = new Connection({
    home,
    server,
    registration,
    sessionSignal,
    prepare: (binding) => restoreWatches(binding, watches.all, sessionSignal),
    onConnect: (start) => receiver.startPolling(start),
  });
  const receiver = new FeedbackReceiver(home, connection, context);
  const drafts = new DraftRenewer();
  reportActivity(context, receiver, drafts);
  context.onShutdown(() => connection.close());
  context.onShutdown(setAgentChannel());
  const versions = new KnownVersions(sessionManager.getBranch());
  return { home, server, connection, registration, receiver, watches, versions, drafts };
}

/** Returns the Pi session's client, created on first use. It polls for comments as soon as it connects. */
export const getPiClient = (context: Context<ClaxOptions>): ReceivingClient => context.state(createPiClient);

export const getFeedbackReceiver = (context: Context<ClaxOptions>): FeedbackReceiver => getPiClient(context).receiver;
