import { MessagesSquare, Send } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Artifact, Thread, Version } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import type { ReviewState } from "../state/review-state.ts";
import { ActionButton, EmptyState, Tabs } from "../ui/controls.tsx";
import { Composer } from "./composer.tsx";
import { RecipientSelect, useRecipient } from "./recipient.tsx";
import { ThreadCard } from "./thread-card.tsx";

const maxSendBatchSize = 20;
const pageSize = 50;

/** A thread that an agent resolved stays with the open ones until the user has seen it. */
export function needsAttention({ status, resolution_unseen }: Thread): boolean {
  return status === "open" || resolution_unseen === true;
}

interface ThreadPanelProps {
  artifact: Artifact;
  versions: Version[];
  threads: Thread[];
  review: ReviewState;
  children: ComponentChildren;
}

export function ThreadPanel({ artifact, versions, threads, review, children }: ThreadPanelProps): VNode {
  const [status, setStatus] = useState<Thread["status"]>("open");
  const [visibleCount, setVisibleCount] = useState(pageSize);
  const recipient = useRecipient(artifact);
  const { to } = recipient;
  const filterByStatus = (expectedStatus: Thread["status"]): Thread[] =>
    threads.filter((thread) => thread.status === expectedStatus);
  const unsent = filterByStatus("open").filter(({ sent_to_agent }) => !sent_to_agent);

  // Switch to the tab of a newly selected thread, but not when the selected thread's status changes.
  const selected = threads.find(({ id }) => id === review.selectedId);
  useEffect(() => selected && setStatus(needsAttention(selected) ? "open" : "resolved"), [selected?.id]);

  const tabThreads = threads
    .map((thread, index) => ({ thread, number: index + 1 }))
    .filter(({ thread }) => (status === "open" ? needsAttention(thread) : thread.status === "resolved"));
  const renderedThreads = tabThreads.filter(({ thread }, index) => index < visibleCount || thread === selected);

  async function sendUnsentThreads(): Promise<void> {
    for (let start = 0; start < unsent.length; start += maxSendBatchSize) {
      const thread_ids = unsent.slice(start, start + maxSendBatchSize).map(({ id }) => id);
      await requestApi("POST", `/api/artifacts/${artifact.id}/threads:send`, { thread_ids, to });
    }
  }

  const tabs = {
    open: `Open ${filterByStatus("open").length}`,
    resolved: `Resolved ${filterByStatus("resolved").length}`,
  };
  return (
    <aside class="panel" aria-label="Threads" hidden={!review.isPanelOpen}>
      <header class="banner">
        <Tabs options={tabs} value={status} onSelect={setStatus} />
        {unsent.length > 1 && (
          <ActionButton variant="tertiary" action={sendUnsentThreads}>
            <Send /> Send all {unsent.length}
          </ActionButton>
        )}
      </header>
      <div class="stack grow scroll">
        {review.pendingComment && (
          <Composer artifactId={artifact.id} pendingComment={review.pendingComment} {...{ review, to }} />
        )}
        {children}
        {renderedThreads.map(({ thread, number }) => (
          <ThreadCard key={thread.id} {...{ artifact, versions, thread, number, review, to }} />
        ))}
        {tabThreads.length > renderedThreads.length && (
          <button type="button" onClick={() => setVisibleCount(visibleCount + pageSize)}>
            Show more
          </button>
        )}
        {tabThreads.length === 0 && !review.pendingComment && (
          <EmptyState icon={MessagesSquare} title={`No ${status} threads`}>
            {status === "open" && "Press Comment and pick a part of the page, or select some text."}
          </EmptyState>
        )}
      </div>
      <footer class="banner">
        <RecipientSelect {...recipient} />
      </footer>
    </aside>
  );
}
