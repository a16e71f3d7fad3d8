import { readFileSync, rmSync, statSync } from "node:fs";
import { writeAtomically } from "../base/atomic-write.ts";
import { hashSha256 } from "../base/hash.ts";
import { isRecord } from "../base/json.ts";
import { collectProblem, ignoreErrors, type Problem } from "../base/problems.ts";
import { listWorktreeCounterparts } from "../base/worktrees.ts";
import { type Locations, resolveUserPath } from "../config/locations.ts";
import { isConsentRetained } from "./changes.ts";
import { getStatSignature, type Snapshot, takeSnapshot } from "./fingerprint.ts";
import type { ConsentRequest } from "./request.ts";
import { isRecordWithKeys, readVersionedFile, writeVersionedFile } from "./versioned-file.ts";

export interface ConsentGrant {
  effects: string[];
  stamp: string;
  hashes: Record<string, string>;
}

type Grants = Record<string, ConsentGrant>;

const requiredKeys = ["effects", "stamp", "hashes"];

const readGrants = (file: string): Grants =>
  readVersionedFile<{ grants: Grants }>(
    file,
    ({ grants }) => isRecord(grants) && Object.values(grants).every((grant) => isRecordWithKeys(grant, requiredKeys)),
  )?.grants ?? {};

/** Returns a grant for the request's current content. Create it before the prompt, to store what the user saw. */
export function createGrant({ effects, subject }: ConsentRequest): ConsentGrant {
  const { fingerprint, computeHashes } = takeSnapshot(subject);
  return { effects, stamp: fingerprint, hashes: computeHashes() };
}

/**
 * The user's consent grants for one project, in all of its Git worktrees. Each worktree has its own file, so that
 * consent to one branch's content does not replace another's. A file is replaced atomically and needs no lock: its
 * writers store the same grants.
 */
export class ConsentStore {
  readonly #locations: Locations;
  readonly #problems: Problem[];
  readonly #contentByFile = new Map<string, { signature: string; grants: Grants }>();
  #files: string[] | undefined;

  constructor(locations: Locations, problems: Problem[]) {
    this.#locations = locations;
    this.#problems = problems;
  }

  /** Returns the grant under `key`, whether or not it still holds. This worktree's own takes precedence. */
  getGrant(key: string): ConsentGrant | undefined {
    return this.#listGrants(key).next().value;
  }

  /** Returns the grant that holds for the request's current content. Checks the store and the files on every call. */
  findValidGrant(request: ConsentRequest, checkedFiles?: Set<string>): ConsentGrant | undefined {
    let snapshot: Snapshot | undefined;
    return this.#listGrants(request.key, checkedFiles).find((grant) =>
      ignoreErrors(() => {
        snapshot ??= takeSnapshot(request.subject);
        return snapshot.fingerprint === grant.stamp || this.#verifyContent(request, grant, snapshot);
      }),
    );
  }

  isGranted(request: ConsentRequest): boolean {
    return this.findValidGrant(request) !== undefined;
  }

  /** Returns an `isGranted` that checks the store for changes only once, for the many requests of one plan. */
  createBatchCheck(): (request: ConsentRequest) => boolean {
    const checkedFiles = new Set<string>();
    return (request) => this.findValidGrant(request, checkedFiles) !== undefined;
  }

  /** Whether a grant under `key` covers the file `name` with exactly this `content`. */
  coversFile(key: string, name: string, content: Uint8Array): boolean {
    const hash = hashSha256(content);
    return this.#listGrants(key).some(({ hashes }) => hashes[name] === hash);
  }

  saveGrants(grants: Grants): void {
    const { projectRoot } = this.#locations;
    const file = this.#getFile(projectRoot);
    writeVersionedFile(file, { project: projectRoot, grants: { ...readGrants(file), ...grants } });
  }

  revokeAll(): void {
    for (const file of this.#listFiles()) rmSync(file, { force: true });
  }

  #getFile(projectRoot: string): string {
    return resolveUserPath(this.#locations, "consent", `${hashSha256(projectRoot)}.json`);
  }

  #listFiles(): string[] {
    const { projectRoot } = this.#locations;
    this.#files ??= [projectRoot, ...listWorktreeCounterparts(projectRoot)].map((root) => this.#getFile(root));
    return this.#files;
  }

  /** Reads `file` again when it has changed, so that a running session sees `trust` and `untrust` from a shell. */
  #refreshGrants(file: string): void {
    const signature = getStatSignature(ignoreErrors(() => statSync(file, { throwIfNoEntry: false }))).join();
    if (this.#contentByFile.get(file)?.signature === signature) return;
    const grants = collectProblem(this.#problems, file, () => readGrants(file)) ?? {};
    this.#contentByFile.set(file, { signature, grants });
  }

  *#listGrants(key: string, checkedFiles?: Set<string>): Generator<ConsentGrant, undefined> {
    for (const file of this.#listFiles()) {
      if (!checkedFiles?.has(file)) this.#refreshGrants(file);
      checkedFiles?.add(file);
      const grant = this.#contentByFile.get(file)?.grants[key];
      if (grant) yield grant;
    }
  }

  /** Caches a positive result, so that a harmless change is hashed and passed to Git once, not at each start. */
  #verifyContent({ key, subject }: ConsentRequest, grant: ConsentGrant, snapshot: Snapshot): boolean {
    const cacheKey = hashSha256(`${this.#locations.projectRoot}\n${key}`);
    const cacheFile = resolveUserPath(this.#locations, "cache", "consent", cacheKey);
    const state = hashSha256(JSON.stringify([grant.hashes, snapshot.fingerprint]));
    if (ignoreErrors(() => readFileSync(cacheFile, "utf8")) === state) return true;
    const isRetained = isConsentRetained(subject, grant.hashes, snapshot.computeHashes());
    if (isRetained) ignoreErrors(() => writeAtomically(cacheFile, state, 0o600));
    return isRetained;
  }
}
