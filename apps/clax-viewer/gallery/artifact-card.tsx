import { GitFork, MessageSquare, Pin } from "lucide-preact";
import type { VNode } from "preact";
import { formatCount } from "../../../capabilities/clax/protocol/text.ts";
import type { Artifact } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import { IconButton } from "../ui/controls.tsx";
import { RelativeTime } from "../ui/text.tsx";

export function ArtifactCard({ artifact }: { artifact: Artifact }): VNode {
  const { id, title, description, tags, working, open_threads, current_version, updated_at } = artifact;
  return (
    <li class="card stack">
      <div class="row">
        <span class="monogram" style={{ "--hue": Number.parseInt(id.slice(-4), 36) % 360 }} aria-hidden="true">
          {[...title][0]}
        </span>
        <h2 class="grow truncate">
          <a href={`/a/${id}`}>{title}</a>
        </h2>
        <PinButton artifact={artifact} />
      </div>
      <p class="description grow">{description}</p>
      <p class="row wrap">
        <ForkChip artifact={artifact} />
        {tags.map(({ id, name, colour }) => (
          <span key={id} class="chip" data-colour={colour}>
            {name}
          </span>
        ))}
      </p>
      <p class="row muted">
        v{current_version} · <RelativeTime timestamp={updated_at} />
        <span class="grow" />
        {working.length > 0 && <span class="working">Working</span>}
        {open_threads > 0 && (
          <span class="row compact" title={formatCount(open_threads, "open thread")}>
            <MessageSquare /> {open_threads}
          </span>
        )}
      </p>
    </li>
  );
}

export function ForkChip({ artifact: { forked_from } }: { artifact: Artifact }): VNode | null {
  if (!forked_from) return null;
  return (
    <span class="chip fork" data-colour="teal">
      <GitFork /> Fork of {forked_from.title} v{forked_from.version}
    </span>
  );
}

export function PinButton({ artifact: { id, pinned } }: { artifact: Artifact }): VNode {
  const { runUserAction } = useAppState();
  const togglePinned = (): void =>
    void runUserAction(() => requestApi("PATCH", `/api/artifacts/${id}`, { pinned: !pinned }));
  return <IconButton icon={Pin} label="Pin" pressed={pinned} onClick={togglePinned} />;
}
