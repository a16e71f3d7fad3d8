import { hash } from "node:crypto";
import { truncateCodePoints } from "../../../capabilities/clax/protocol/limits.ts";
import type { Version } from "../../../capabilities/clax/protocol/wire.ts";
import { throwHttpError } from "../http/errors.ts";
import { checkLength } from "../limits.ts";
import { omitNullish } from "../schemas.ts";
import type { Session } from "../sessions/sessions.ts";
import type { WatchService } from "../sessions/watch-service.ts";
import type { Stores } from "../stores.ts";
import { getTimestamp } from "../time.ts";
import type { ArtifactRecord } from "./artifacts.ts";
import { decodeFiles, indexPath } from "./files.ts";
import { checkIcon } from "./icon.ts";
import { getManifestWarnings, manifestPath, readManifest, resolveCapabilities } from "./manifest.ts";
import { maxNoteLength, type Publication, type PublishResult } from "./publication.ts";
import { resolveTitle } from "./title.ts";
import { checkBaseVersion } from "./versions.ts";

type Dependencies = Pick<
  Stores,
  "database" | "blobs" | "clips" | "artifacts" | "versions" | "assets" | "working" | "drafts" | "threads" | "presence"
>;

/** Publishes, forks and deletes artifacts. */
export class ArtifactService {
  readonly #stores: Dependencies;
  readonly #watchService: WatchService;

  constructor(stores: Dependencies, watchService: WatchService) {
    this.#stores = stores;
    this.#watchService = watchService;
  }

  /** Publishes the next version of `current`, or version 1 of a new artifact if `current` is undefined. */
  publish(current: ArtifactRecord | undefined, publication: Publication, session: Session | undefined): PublishResult {
    const { title, description, icon, if_version } = publication;
    if (current)
      checkBaseVersion(
        current,
        if_version ?? throwHttpError(400, "if_version_required", "if_version is required to update an artifact."),
      );
    const changes = decodeFiles(publication.files);
    const page = changes.get(indexPath);
    if (!page) throwHttpError(400, "missing_index", `files must include ${indexPath}.`);
    checkIcon(changes);
    const previousManifest =
      current && this.#stores.versions.findFile(current.id, current.current_version, manifestPath);
    const details = omitNullish({
      ...resolveTitle(title, page, current),
      description,
      icon,
      capabilities: resolveCapabilities(changes, publication, current?.capabilities, previousManifest),
    });
    const warnings = getManifestWarnings(changes.get(manifestPath), publication.capabilities);
    const result = this.#commitVersion(session, () => {
      const artifact = current ? { ...current, ...details } : this.#stores.artifacts.create(details, session);
      return this.#appendVersion(artifact, this.#stores.versions.storeFiles(artifact, changes), publication, session);
    });
    return { ...result, warnings };
  }

  fork(source: ArtifactRecord, n: number, session: Session | undefined): PublishResult {
    const { artifacts, assets, blobs } = this.#stores;
    const { title, untitled, description, icon } = source;
    const { files } = this.#stores.versions.get(source.id, n);
    const manifest = this.#stores.versions.findFile(source.id, n, manifestPath);
    const capabilities = manifest
      ? readManifest(manifest).capabilities
      : n === source.current_version
        ? source.capabilities
        : {};
    const forked_from = { artifact_id: source.id, version: n, title };
    return this.#commitVersion(session, () => {
      const fork = artifacts.create({ title, untitled, description, icon, capabilities, forked_from }, session);
      for (const file of Object.values(files)) blobs.copy(source.id, fork.id, file);
      assets.copyReferenced(source.id, fork.id, Object.values(files));
      return this.#appendVersion(fork, files, { addresses: [] }, session);
    });
  }

  delete({ id }: ArtifactRecord): void {
    const { artifacts, working, drafts, clips } = this.#stores;
    artifacts.delete(id);
    working.clear({ artifact_id: id });
    drafts.remove({ artifact_id: id });
    clips.remove(id);
  }

  /** Clears the session's draft and working mark only after the transaction commits. */
  #commitVersion(session: Session | undefined, operation: () => PublishResult): PublishResult {
    const { database, working, drafts, presence } = this.#stores;
    const result = database.transaction(operation);
    if (session) {
      const key = { session_id: session.id, artifact_id: result.artifact.id };
      working.clearForeground(key);
      drafts.remove(key);
      presence.recordPublish(session, key.artifact_id);
    }
    return result;
  }

  #appendVersion(
    previous: ArtifactRecord,
    files: Version["files"],
    metadata: Pick<Publication, "label" | "note" | "addresses">,
    session: Session | undefined,
  ): PublishResult {
    const { artifacts, threads, versions, working } = this.#stores;
    checkLength("label", metadata.label, 60);
    if (metadata.addresses.length > 50)
      throwHttpError(400, "invalid_args", `addresses has ${metadata.addresses.length} threads; the limit is 50.`);
    const artifact = artifacts.save({
      ...previous,
      current_version: previous.current_version + 1,
      updated_at: getTimestamp(),
    });
    const { id: artifact_id, current_version: n } = artifact;
    const addresses = [
      ...new Set([...metadata.addresses, ...(session ? working.getForegroundThreadIds(session, artifact_id) : [])]),
    ];
    for (const threadId of addresses) threads.linkToVersion(threads.getInArtifact(artifact_id, threadId), n);
    const version = versions.save({
      artifact_id,
      n,
      label: metadata.label ?? null,
      note: metadata.note ? truncateCodePoints(metadata.note, maxNoteLength) : null,
      created_at: artifact.updated_at,
      session_id: session?.id ?? null,
      agent: session?.agent_handle ?? null,
      agent_harness: session?.harness ?? null,
      files,
      addresses,
      content_sha256: hash("sha256", JSON.stringify(files)),
    });
    if (session) this.#watchService.ensure(session, artifact_id);
    return { artifact, version };
  }
}
