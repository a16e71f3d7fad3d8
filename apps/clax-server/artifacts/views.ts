import type { Artifact, Version } from "../../../capabilities/clax/protocol/wire.ts";
import type { Caller } from "../http/caller.ts";
import { type Session, toAgent } from "../sessions/sessions.ts";
import type { Stores } from "../stores.ts";
import type { ArtifactRecord } from "./artifacts.ts";

export type ArtifactViewDependencies = Pick<Stores, "tags" | "sessions" | "watches" | "working" | "threads">;

const contractVersion = "0.3.0";

export function toArtifactView(stores: ArtifactViewDependencies, artifact: ArtifactRecord, caller: Caller): Artifact {
  return createArtifactMapper(stores, caller, artifact.id)(artifact);
}

export function toArtifactViews(
  stores: ArtifactViewDependencies,
  artifacts: ArtifactRecord[],
  caller: Caller,
): Artifact[] {
  return artifacts.map(createArtifactMapper(stores, caller));
}

/** Returns a record-to-view function, with related data preloaded for all artifacts or only for `artifactId`. */
function createArtifactMapper(
  stores: ArtifactViewDependencies,
  caller: Caller,
  artifactId?: string,
): (artifact: ArtifactRecord) => Artifact {
  const tags = stores.tags.list().map(({ id, name, colour }) => ({ id, name, colour }));
  const openThreadCounts = stores.threads.countOpenByArtifact(artifactId);
  const watchesByArtifact = stores.watches.groupByArtifact(artifactId);
  const sessions = new Map<string, Session | undefined>();
  const findSession = (id: string): Session | undefined =>
    sessions.getOrInsertComputed(id, () => stores.sessions.find(id));
  return ({ tag_ids, ...artifact }) => {
    const creator = artifact.owner_session_id ? findSession(artifact.owner_session_id) : undefined;
    const agents = new Set([
      creator,
      ...(watchesByArtifact.get(artifact.id) ?? []).map(({ session_id }) => findSession(session_id)),
    ]);
    return {
      ...artifact,
      kind: "html",
      contract_version: contractVersion,
      owner_session_id: caller.kind === "browser" ? null : artifact.owner_session_id,
      owner_live: creator?.ended_at === null,
      owner_harness: creator?.harness ?? null,
      owner_name: creator?.name ?? null,
      tags: tags.filter(({ id }) => tag_ids.includes(id)),
      working: stores.working.listByArtifact(artifact.id),
      open_threads: openThreadCounts.get(artifact.id) ?? 0,
      participants: { agents: [...agents].filter((agent) => agent !== undefined).map(toAgent) },
    };
  };
}

export function toVersionView(version: Version, caller: Caller): Version {
  return caller.kind === "browser" ? { ...version, session_id: null } : version;
}
