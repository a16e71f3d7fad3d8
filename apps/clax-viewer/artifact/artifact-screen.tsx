import { FileQuestion } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Artifact, Draft, Question, Thread, Version } from "../../../capabilities/clax/protocol/wire.ts";
import { PageFrame } from "../frame/page-frame.tsx";
import { PageQuestions } from "../questions/page-questions.tsx";
import { encodePath } from "../shared/encode-path.ts";
import { ApiError, fetchAllPages } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import { useLiveQuery, useShortcut, useTitle } from "../state/hooks.ts";
import { useReviewState } from "../state/review-state.ts";
import { needsAttention, ThreadPanel } from "../threads/thread-panel.tsx";
import { EmptyState } from "../ui/controls.tsx";
import { ArtifactBar } from "./artifact-bar.tsx";
import { DraftNotice, PickingNotice, VersionNotice } from "./notices.tsx";

interface ArtifactScreenProps {
  address: { id: string; version?: number; file: string };
  questions: Question[];
}

interface ArtifactDetails {
  artifact: Artifact;
  versions: Version[];
  site: { url: string };
}

export function ArtifactScreen(props: ArtifactScreenProps): VNode | null {
  const { id } = props.address;
  const { data, error } = useLiveQuery<ArtifactDetails>(`/api/artifacts/${id}`, {
    on: ["version", "artifact", "artifact_deleted", "working", "agents", "tags"],
    artifactId: id,
  });
  useTitle(data?.artifact.title ?? "Page");

  if (error instanceof ApiError && error.status < 500) return <NotFound title="No such page" backUrl="/" />;
  if (!data) return error ? <p class="screen danger">{error.message}</p> : null;
  return <ArtifactPage {...props} {...data} />;
}

function NotFound({ title, backUrl }: { title: string; backUrl: string }): VNode {
  return (
    <EmptyState icon={FileQuestion} title={title}>
      It may have been deleted. <a href={backUrl}>Go back</a>
    </EmptyState>
  );
}

async function loadThreads(url: string): Promise<Thread[]> {
  const pages = await fetchAllPages<{ threads: Thread[]; next_cursor: string | null }>(url);
  return pages.flatMap(({ threads }) => threads);
}

function ArtifactPage({ address, questions, artifact, versions, site }: ArtifactScreenProps & ArtifactDetails): VNode {
  const url = `/api/artifacts/${artifact.id}`;
  const artifactId = artifact.id;
  const threadsUrl = `${url}/threads?include_resolved=true&limit=200`;
  const threads = useLiveQuery(threadsUrl, { on: ["thread", "version", "agents"], artifactId }, loadThreads).data ?? [];
  const drafts = useLiveQuery<{ drafts: Draft[] }>(`${url}/drafts`, { on: ["drafts"], artifactId }).data?.drafts ?? [];
  const { url: viewerUrl, replaceUrl } = useAppState();
  const linkedThreadId = viewerUrl.value.searchParams.get("thread");
  const review = useReviewState(artifactId, address.file);
  // Show draft applies to one draft and its revisions. The agent's next draft needs another click.
  const [requestedDraft, setRequestedDraft] = useState<Draft>();
  const draft = drafts.find(
    ({ agent, base_version }) => agent === requestedDraft?.agent && base_version === requestedDraft.base_version,
  );
  useLayoutEffect(() => void (draft || setRequestedDraft(undefined)), [draft]);

  const linkedThread = threads.find(({ id }) => id === linkedThreadId);
  useEffect(() => linkedThread && review.selectThread(linkedThread), [linkedThread?.id]);

  useLayoutEffect(() => {
    const versionPath = address.version ? `/v/${address.version}` : "";
    const filePath = review.file === "index.html" ? "" : `/${encodePath(review.file)}`;
    // After the user leaves a linked thread's file, a reload must not return to it.
    const hasLeftThread = review.selectedId && linkedThread?.anchor.file && linkedThread.anchor.file !== review.file;
    // `page_query` and the fragment belong to the linked file.
    const hasLeftFile = !linkedThreadId && review.file !== (address.file || "index.html");
    const suffix = hasLeftThread || hasLeftFile ? "" : location.search + location.hash;
    replaceUrl(`/a/${artifactId}${versionPath}${filePath}${suffix}`);
  }, [review.file, viewerUrl.value]);

  function togglePicking(): void {
    setRequestedDraft(undefined);
    review.setPicking(!review.isPicking);
  }
  useShortcut("c", togglePicking);
  useShortcut("Escape", () =>
    review.isPicking ? review.setPicking(false) : review.pendingComment && review.composeComment(null),
  );

  // The displayed version does not change while a comment on it is pending.
  const versionNumber = address.version ?? review.pendingComment?.version ?? artifact.current_version;
  const version = versions.find(({ n }) => n === versionNumber);
  if (!version) return <NotFound title="No such version" backUrl={`/a/${artifactId}`} />;

  const file = Object.hasOwn(version.files, review.file) ? review.file : "index.html";
  const pins = threads.flatMap(({ id, status, anchor }, index) =>
    status === "open" && anchor.file === file ? [{ threadId: id, number: index + 1, anchor }] : [],
  );
  const highlight = review.pendingComment?.anchor ?? pins.find((pin) => pin.threadId === review.selectedId)?.anchor;
  const artifactQuestions = questions.filter((question) => question.artifact?.id === artifactId);

  return (
    <>
      <ArtifactBar
        {...{ artifact, versions, version, review, togglePicking }}
        openItemCount={artifactQuestions.length + threads.filter(needsAttention).length}
        otherQuestionCount={questions.length - artifactQuestions.length}
      />
      <main class="artifact">
        <section class="page-area" aria-label="Page">
          {review.isPicking ? (
            <PickingNotice {...{ review, version }} />
          ) : (
            <VersionNotice {...{ artifact, versions, version }} />
          )}
          {drafts.map((availableDraft) => (
            <DraftNotice
              key={availableDraft.agent}
              draft={availableDraft}
              isShown={availableDraft === draft}
              show={setRequestedDraft}
            />
          ))}
          <PageFrame
            key={`${draft?.token ?? version.n} ${review.navigationCount}`}
            {...{ artifact, draft, file, pins, review }}
            origin={new URL(site.url).origin}
            version={version.n}
            highlight={review.isPicking ? null : (highlight ?? null)}
          />
        </section>
        <ThreadPanel {...{ artifact, versions, threads, review }}>
          <PageQuestions open={artifactQuestions} />
        </ThreadPanel>
      </main>
    </>
  );
}
