import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../../capabilities/clax/protocol/text.ts";
import type { Artifact, Version } from "../../../capabilities/clax/protocol/wire.ts";
import { Dialog } from "../ui/dialog.tsx";
import { RelativeTime } from "../ui/text.tsx";
import { Comparison } from "./comparison.tsx";
import { getVersionPath, VersionSelect } from "./version-select.tsx";

interface VersionsDialogProps {
  artifact: Artifact;
  versions: Version[];
  displayedVersion: Version;
  close: () => void;
}

export function VersionsDialog({ artifact, versions, displayedVersion, close }: VersionsDialogProps): VNode {
  const [from, setFrom] = useState(Math.max(1, displayedVersion.n - 1));
  const [to, setTo] = useState(Math.min(from + 1, artifact.current_version));
  const [before, after] = [from, to].map((number) => versions.find(({ n }) => n === number));
  function showChanges(n: number): void {
    setFrom(n - 1);
    setTo(n);
  }

  return (
    <Dialog title="Versions" close={close}>
      <div class="versions">
        <ol class="stack" aria-label="Versions">
          {versions.toReversed().map(({ n, label, note, created_at, addresses }) => (
            <li key={n} class={n === to ? "card selected" : "card"}>
              <p class="row">
                <a class="grow truncate" href={getVersionPath(artifact, n)} onClick={close}>
                  {label ? `v${n} · ${label}` : `v${n}`}
                </a>
                <RelativeTime timestamp={created_at} />
                {n > 1 && (
                  <button type="button" class="tertiary" aria-label={`Changes in v${n}`} onClick={() => showChanges(n)}>
                    Changes
                  </button>
                )}
              </p>
              <p>{note}</p>
              {addresses.length > 0 && <p class="muted">Addresses {formatCount(addresses.length, "thread")}</p>}
            </li>
          ))}
        </ol>
        <section class="stack" aria-label="Comparison">
          <p class="row">
            Compare <VersionSelect label="Compare from" versions={versions} value={from} onSelect={setFrom} />
            with <VersionSelect label="Compare to" versions={versions} value={to} onSelect={setTo} />
          </p>
          {before && after && <Comparison {...{ before, after }} />}
        </section>
      </div>
    </Dialog>
  );
}
