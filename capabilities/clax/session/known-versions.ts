import { type Context, isRecord } from "@cratis/pi";

type SessionEntries = ReturnType<Context["pi"]["sessionManager"]["getBranch"]>;

interface ArtifactVersion {
  artifact_id: string;
  version: number;
}

/** The newest version of each artifact that the model has read or published: the base of its next update. */
export class KnownVersions {
  readonly #versions = new Map<string, number>();

  /** Restores versions from `history`, because earlier results stay in the model's context after a reload or resume. */
  constructor(history: SessionEntries) {
    for (const entry of history) {
      const details = entry.type === "message" && entry.message.role === "toolResult" && entry.message.details;
      if (isRecord(details) && details.claxVersion) this.#add(details.claxVersion as unknown as ArtifactVersion);
    }
  }

  get(id: string): number | undefined {
    return this.#versions.get(id);
  }

  /** Also stores `artifactVersion` in the tool result's `details`, from which the constructor restores it. */
  recordVersion(artifactVersion: ArtifactVersion, details: Record<string, unknown>): void {
    this.#add(artifactVersion);
    details.claxVersion = artifactVersion;
  }

  #add({ artifact_id, version }: ArtifactVersion): void {
    this.#versions.set(artifact_id, Math.max(version, this.get(artifact_id) ?? 0));
  }
}
