import type { Comment, Thread } from "../../../capabilities/clax/protocol/wire.ts";
import { getFeedbackState, type StateDependencies } from "../feedback/state.ts";
import type { Caller } from "../http/caller.ts";
import { toAgent } from "../sessions/sessions.ts";
import type { Stores } from "../stores.ts";
import type { ThreadRecord } from "./threads.ts";

export type ThreadViewDependencies = StateDependencies & Pick<Stores, "clips" | "sessions">;

export function toThreadView(stores: ThreadViewDependencies, record: ThreadRecord, caller: Caller): Thread {
  const { owner_session_id, ...thread } = record;
  const session = owner_session_id ? stores.sessions.find(owner_session_id) : undefined;
  const owner = session && toAgent(session);
  const isTaken = caller.kind === "agent" && owner?.live && session?.id !== caller.session?.id;
  return {
    ...thread,
    comments: thread.comments.map((comment) => toCommentView(comment, caller)),
    clip_url: thread.has_clip ? `/api/artifacts/${thread.artifact_id}/threads/${thread.id}/clip` : null,
    clip_path:
      thread.has_clip && caller.kind !== "browser" ? stores.clips.getPath(thread.artifact_id, thread.id) : null,
    feedback_state: getFeedbackState(stores, record),
    addressed_pending: null,
    resolution_unseen: caller.kind === "browser" ? thread.resolution_unseen : undefined,
    owner,
    taken_by: isTaken ? owner : undefined,
  };
}

/** Labels agent authors for an agent caller, so that it cannot mistake their comments for the user's. */
export function toCommentView(comment: Comment, caller: Caller): Comment {
  if (caller.kind !== "agent" || comment.author_kind !== "agent") return comment;
  return { ...comment, author_name: `${comment.author_name} (agent, via ${comment.via_harness})` };
}
