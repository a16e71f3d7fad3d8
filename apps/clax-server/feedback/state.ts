import type { FeedbackState } from "../../../capabilities/clax/protocol/wire.ts";
import type { Stores } from "../stores.ts";
import type { ThreadRecord } from "../threads/threads.ts";
import { type Delivery, maxResends } from "./deliveries.ts";

export type StateDependencies = Pick<Stores, "sessions" | "watches" | "deliveries">;

/** Returns the most advanced state among the deliveries of the newest forwarded comment. */
export function getFeedbackState(stores: StateDependencies, thread: ThreadRecord): FeedbackState | null {
  const threadDeliveries = stores.deliveries.listByThread(thread.id);
  const newestComment = thread.comments.findLast(({ id }) =>
    threadDeliveries.some(({ comment_id }) => comment_id === id),
  );
  const states = threadDeliveries
    .filter(({ comment_id }) => comment_id === newestComment?.id)
    .map((delivery) => describeDelivery(stores, thread.id, delivery));
  const statePrecedence = ["acknowledged", "delivered", "sent", "agent_ended"];
  return states.sort((a, b) => statePrecedence.indexOf(a.state) - statePrecedence.indexOf(b.state))[0] ?? null;
}

function describeDelivery(
  stores: StateDependencies,
  thread_id: string,
  { session_id, artifact_id, handed, acknowledged_at, created_at, resends }: Delivery,
): FeedbackState {
  const commonFields = {
    thread_id,
    since: acknowledged_at ?? handed?.at ?? created_at,
    resends,
    exhausted: !acknowledged_at && resends >= maxResends,
  };
  const session = stores.sessions.findLive(session_id);
  if (acknowledged_at) return { ...commonFields, state: "acknowledged", tier: handed?.tier ?? null };
  if (!session) return { ...commonFields, state: "agent_ended", tier: null };
  if (handed) return { ...commonFields, state: "delivered", tier: handed.tier };
  return {
    ...commonFields,
    state: "sent",
    tier: stores.watches.find(session.id, artifact_id)?.replies_armed ? "inject" : "piggyback",
  };
}
