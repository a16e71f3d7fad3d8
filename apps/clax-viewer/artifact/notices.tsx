import { Crosshair, GitCompareArrows, PencilLine, SquareDashed } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Artifact, Draft, Version } from "../../../capabilities/clax/protocol/wire.ts";
import { ForkChip } from "../gallery/artifact-card.tsx";
import type { ReviewState } from "../state/review-state.ts";
import { RelativeTime } from "../ui/text.tsx";
import { VersionsDialog } from "../versions/versions-dialog.tsx";

interface VersionNoticeProps {
  artifact: Artifact;
  versions: Version[];
  version: Version;
}

export function VersionNotice({ artifact, versions, version }: VersionNoticeProps): VNode {
  const [showsVersions, setShowsVersions] = useState(false);
  const { id, current_version, working } = artifact;
  const isOutdated = version.n !== current_version;
  return (
    <>
      <p class={isOutdated ? "banner warning" : "banner"} role="status">
        <ForkChip artifact={artifact} />
        <span class="muted wide-only">
          Published <RelativeTime timestamp={version.created_at} />
        </span>
        <span class="grow truncate" title={version.note ?? undefined}>
          {version.note}
        </span>
        {working.map(({ key, name, message }) => (
          <span key={key} class="working truncate">
            {name} is working{message && `: ${message}`}
          </span>
        ))}
        {isOutdated && <a href={`/a/${id}`}>The latest is v{current_version}</a>}
        {versions.length > 1 && (
          <button type="button" class="tertiary" onClick={() => setShowsVersions(true)}>
            <GitCompareArrows /> Changes
          </button>
        )}
      </p>
      {showsVersions && (
        <VersionsDialog {...{ artifact, versions }} displayedVersion={version} close={() => setShowsVersions(false)} />
      )}
    </>
  );
}

export function PickingNotice({ review, version }: { review: ReviewState; version: Version }): VNode {
  const commentOnWholePage = (): void =>
    review.composeComment({ version: version.n, anchor: { kind: "artifact" }, clip: Promise.resolve(null) });
  return (
    <p class="banner accent" role="status">
      <Crosshair />
      <span class="grow truncate">
        {review.isPickingArea ? "Drag over an area" : "Pick a part or text"}
        <span class="wide-only">, or use the arrow keys and Enter. Esc cancels.</span>
      </span>
      <button
        type="button"
        class="tertiary"
        aria-pressed={review.isPickingArea}
        onClick={() => review.setPicking(true, !review.isPickingArea)}
      >
        <SquareDashed /> Area
      </button>
      <button type="button" class="tertiary" onClick={commentOnWholePage}>
        Whole page
      </button>
    </p>
  );
}

interface DraftNoticeProps {
  draft: Draft;
  isShown: boolean;
  show: (draft: Draft | undefined) => void;
}

export function DraftNotice({ draft, isShown, show }: DraftNoticeProps): VNode {
  const { name, note } = draft;
  return (
    <p class="banner accent" role="status">
      <PencilLine />
      <span class="grow truncate">
        {name} has a draft{note && `: ${note}`}
      </span>
      <button type="button" class="tertiary" onClick={() => show(isShown ? undefined : draft)}>
        {isShown ? "Hide draft" : "Show draft"}
      </button>
    </p>
  );
}
