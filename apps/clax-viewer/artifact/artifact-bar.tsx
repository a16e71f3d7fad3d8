import { ArrowLeft, Ellipsis, Inbox, MessageSquarePlus, MessagesSquare } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../../capabilities/clax/protocol/text.ts";
import type { Artifact, Version } from "../../../capabilities/clax/protocol/wire.ts";
import { PinButton } from "../gallery/artifact-card.tsx";
import { useAppState } from "../state/app-state.ts";
import type { ReviewState } from "../state/review-state.ts";
import { IconButton } from "../ui/controls.tsx";
import { ThemeButton } from "../ui/theme-button.tsx";
import { getVersionPath, VersionSelect } from "../versions/version-select.tsx";
import { DetailsDialog } from "./details-dialog.tsx";

interface ArtifactBarProps {
  artifact: Artifact;
  versions: Version[];
  version: Version;
  review: ReviewState;
  /** The number of open threads and questions on this artifact. */
  openItemCount: number;
  otherQuestionCount: number;
  togglePicking: () => void;
}

export function ArtifactBar(props: ArtifactBarProps): VNode {
  const { artifact, versions, version, review, openItemCount, otherQuestionCount, togglePicking } = props;
  const { navigate } = useAppState();
  const [showsDetails, setShowsDetails] = useState(false);

  return (
    <header class="bar">
      <a class="button icon" href="/" aria-label="All pages" title="All pages">
        <ArrowLeft />
      </a>
      <h1 class="truncate">{artifact.title}</h1>
      <VersionSelect
        label="Version"
        versions={versions}
        value={version.n}
        onSelect={(n) => navigate(getVersionPath(artifact, n))}
      />
      <span class="grow" />
      {otherQuestionCount > 0 && (
        <a
          class="button tertiary"
          href="/inbox"
          aria-label={`${formatCount(otherQuestionCount, "question")} in the inbox`}
        >
          <Inbox /> <span class="count">{otherQuestionCount}</span>
        </a>
      )}
      <span class="row compact wide-only">
        <PinButton artifact={artifact} />
        <ThemeButton />
      </span>
      <IconButton icon={Ellipsis} label="Page details" onClick={() => setShowsDetails(true)} />
      <button
        type="button"
        class="tertiary"
        aria-label="Threads"
        title="Threads"
        aria-expanded={review.isPanelOpen}
        onClick={() => review.setPanelOpen(!review.isPanelOpen)}
      >
        <MessagesSquare /> {openItemCount > 0 && <span class="count">{openItemCount}</span>}
      </button>
      <button
        type="button"
        class="primary"
        aria-label="Comment"
        title="Comment (C)"
        aria-pressed={review.isPicking}
        onClick={togglePicking}
      >
        <MessageSquarePlus /> <span class="wide-only">Comment</span>
      </button>
      {showsDetails && <DetailsDialog artifact={artifact} version={version.n} close={() => setShowsDetails(false)} />}
    </header>
  );
}
