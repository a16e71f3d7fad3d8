import type { VNode } from "preact";
import type { Artifact, Version } from "../../../capabilities/clax/protocol/wire.ts";

/** The latest version's path has no number, so that it follows later versions. */
export function getVersionPath({ id, current_version }: Artifact, n: number): string {
  return n === current_version ? `/a/${id}` : `/a/${id}/v/${n}`;
}

interface VersionSelectProps {
  label: string;
  versions: Version[];
  value: number;
  onSelect: (n: number) => void;
}

export function VersionSelect({ label, versions, value, onSelect }: VersionSelectProps): VNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onSelect(Number(event.currentTarget.value))}>
      {versions.toReversed().map((version) => (
        <option key={version.n} value={version.n}>
          {version.label ? `v${version.n} · ${version.label}` : `v${version.n}`}
        </option>
      ))}
    </select>
  );
}
