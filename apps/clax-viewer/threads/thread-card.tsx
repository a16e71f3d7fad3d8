import { Check, RotateCcw, Send, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Artifact, FeedbackState, Thread, Version } from "../../../capabilities/clax/protocol/wire.ts";
import { appendOwnerProof, requestApi } from "../state/api.ts";
import type { ReviewState } from "../state/review-state.ts";
import { Clip } from "../ui/clip.tsx";
import { ActionButton } from "../ui/controls.tsx";
import { BodyField, Form } from "../ui/form.tsx";
import { EditableComment } from "./editable-comment.tsx";

const deliveryLabels: Record<FeedbackState["state"], string> = {
  sent: "Sent",
  delivered: "Delivered",
  acknowledged: "Read by the agent",
  agent_ended: "Waiting for an agent",
};

function getThreadUrl({ artifact_id, id }: Thread): string {
  return `/api/artifacts/${artifact_id}/threads/${id}`;
}

export function sendThread(thread: Thread, to: string | undefined): Promise<unknown> {
  return requestApi("POST", `${getThreadUrl(thread)}/send`, { to });
}

interface ThreadCardProps {
  artifact: Artifact;
  versions: Version[];
  thread: Thread;
  number: number;
  review: ReviewState;
  to: string | undefined;
}

export function ThreadCard({ artifact, versions, thread, number, review, to }: ThreadCardProps): VNode {
  const { id, anchor, comments, clip_url, feedback_state, sent_to_agent } = thread;
  const url = getThreadUrl(thread);
  const isOpen = thread.status === "open";
  const isSelected = review.selectedId === id;
  const workingAgent = artifact.working.find(({ thread_ids }) => thread_ids.includes(id));
  const awaitsAgent = isOpen && !workingAgent && comments.at(-1)?.author_kind !== "agent";
  const canSend = isOpen && (!sent_to_agent || feedback_state?.state === "agent_ended");
  // Resolving links a thread to the current version, even if that was published before the comment.
  const addressingVersions = thread.addressed_in.filter(
    (n) => n > thread.version_n && (versions[n - 1]?.created_at ?? "") >= thread.created_at,
  );
  const card = useRef<HTMLElement>(null);
  useEffect(() => void (isSelected && card.current?.scrollIntoView({ block: "nearest" })), [isSelected]);

  return (
    <article ref={card} class={isSelected ? "card stack selected" : "card stack"} aria-label={`Thread ${number}`}>
      <button type="button" class="anchor-button" title="Show on the page" onClick={() => review.selectThread(thread)}>
        <span class="marker">{number}</span>
        <span class="grow truncate">
          {anchor.area && "Area: "}
          {anchor.quote ?? anchor.selector ?? anchor.custom_name ?? "The whole page"}
        </span>
        <span>v{thread.version_n}</span>
      </button>
      {isSelected && clip_url && <Clip url={appendOwnerProof(clip_url)} />}
      <ol class="stack">
        {comments.map((comment) => (
          <EditableComment key={comment.id} comment={comment} threadUrl={url} />
        ))}
      </ol>
      <p class="row wrap">
        {workingAgent && <span class="working">{workingAgent.name} is working on it</span>}
        {isOpen && !sent_to_agent && <span class="chip">Not sent</span>}
        {!isOpen && (
          <span class="chip" data-colour="green">
            Resolved by {thread.resolved_by_name}
          </span>
        )}
        {awaitsAgent && feedback_state && <span class="chip">{deliveryLabels[feedback_state.state]}</span>}
        {addressingVersions.map((n) => (
          <a key={n} class="chip" data-colour="green" href={`/a/${artifact.id}/v/${n}`}>
            Addressed in v{n}
          </a>
        ))}
        {isOpen && review.detachedIds.has(id) && (
          <span class="chip" data-colour="orange">
            Not found in this version
          </span>
        )}
      </p>
      <Form
        action="Reply"
        class="reply"
        unsent={{ key: `reply:${id}`, subject: `Reply in thread ${number} of “${artifact.title}”` }}
        submit={(fields) => requestApi("POST", `${url}/comments`, Object.fromEntries(fields))}
      >
        <BodyField label="Reply" placeholder={sent_to_agent ? "Reply…" : "Reply, or write @agent to send…"} />
      </Form>
      <div class="row compact">
        {thread.resolution_unseen && (
          <ActionButton variant="primary" action={() => requestApi("POST", `${url}/seen`, {})}>
            Mark as seen
          </ActionButton>
        )}
        {canSend && (
          <ActionButton variant="tertiary" action={() => sendThread(thread, to)}>
            <Send /> Send to agent
          </ActionButton>
        )}
        <ActionButton
          variant="tertiary"
          action={() => requestApi("POST", `${url}/${isOpen ? "resolve" : "reopen"}`, {})}
        >
          {isOpen ? <Check /> : <RotateCcw />} {isOpen ? "Resolve" : "Reopen"}
        </ActionButton>
        <span class="grow" />
        <ActionButton variant="tertiary" confirmation="Delete this thread?" action={() => requestApi("DELETE", url)}>
          <Trash2 aria-label="Delete thread" />
        </ActionButton>
      </div>
    </article>
  );
}
