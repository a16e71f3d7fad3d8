import type { Context } from "@cratis/pi";
import type { DraftRenewer } from "../session/draft-renewer.ts";
import { sessionRoute } from "../transport/request.ts";
import type { FeedbackReceiver } from "./feedback-receiver.ts";

const renewIntervalMs = 15_000;

/**
 * Renews the agent's working markers and drafts until its turn ends, and reports terminal input to Clax. These are not manifest
 * hooks, so they cost nothing in a session that does not use Clax.
 */
export function reportActivity(
  { piApi, sessionSignal }: Pick<Context, "piApi" | "sessionSignal">,
  receiver: Pick<FeedbackReceiver, "connection" | "hasPendingFeedback">,
  drafts: DraftRenewer,
): void {
  const { connection } = receiver;
  let timer: NodeJS.Timeout | undefined;
  function renewActivity(): void {
    void connection.postInBackground(`${sessionRoute}/working/renew`);
    drafts.renewDrafts(connection);
  }
  // A timer, because one model request or tool call can outlast a marker.
  function startRenewing(): void {
    timer ??= setInterval(renewActivity, renewIntervalMs).unref();
  }
  function stopRenewing(): void {
    clearInterval(timer);
    timer = undefined;
  }
  piApi.on("agent_start", startRenewing);
  // The client is usually created by a tool call, after `agent_start`.
  piApi.on("message_end", ({ message }) => void (message.role === "toolResult" && startRenewing()));
  piApi.on("agent_end", () => {
    stopRenewing();
    // The server sets a working marker for each delivered comment, and pending comments need theirs in the next turn.
    if (!receiver.hasPendingFeedback) void connection.postInBackground(`${sessionRoute}/working/end`);
  });
  piApi.on("input", ({ source }) => {
    if (source !== "extension") void connection.postInBackground(`${sessionRoute}/terminal`);
  });
  sessionSignal.addEventListener("abort", stopRenewing);
}
