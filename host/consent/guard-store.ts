import { rmSync } from "node:fs";
import type { Entry } from "../../manifest/types.ts";
import { hashSha256 } from "../base/hash.ts";
import { listWorktreeCounterparts } from "../base/worktrees.ts";
import { type Locations, resolveUserPath } from "../config/locations.ts";
import type { Origin } from "../config/origin.ts";
import { isRecordWithKeys, readVersionedFile, writeVersionedFile } from "./versioned-file.ts";

/** A guard as it was when it last ran. Paths inside the project are relative to its root. */
export interface StoredGuard {
  plugin: string;
  localId: string;
  origin: Origin;
  directory: string;
  source: string;
  match?: Entry<"hook">["match"];
  hadConsent: boolean;
}

export interface StoredGuards {
  guards: StoredGuard[];
  /** Whether they are another worktree's, because this one has none stored yet. */
  isInherited: boolean;
}

const requiredKeys = ["plugin", "localId", "origin", "directory", "source"];

export const getGuardsFile = (locations: Locations, projectRoot = locations.projectRoot): string =>
  resolveUserPath(locations, "guards", `${hashSha256(projectRoot)}.json`);

const listGuardsFiles = (locations: Locations): string[] =>
  [locations.projectRoot, ...listWorktreeCounterparts(locations.projectRoot)].map((root) =>
    getGuardsFile(locations, root),
  );

const readGuards = (file: string): StoredGuard[] | undefined =>
  readVersionedFile<Pick<StoredGuards, "guards">>(
    file,
    ({ guards }) => Array.isArray(guards) && guards.every((guard) => isRecordWithKeys(guard, requiredKeys)),
  )?.guards;

export function readStoredGuards(locations: Locations): StoredGuards {
  for (const [index, file] of listGuardsFiles(locations).entries()) {
    const guards = readGuards(file);
    if (guards) return { guards, isInherited: index > 0 };
  }
  return { guards: [], isInherited: false };
}

/** Writes only if `guards` differ from the stored ones. */
export function saveGuards(locations: Locations, guards: StoredGuard[]): void {
  const file = getGuardsFile(locations);
  if (JSON.stringify(readGuards(file) ?? []) !== JSON.stringify(guards))
    writeVersionedFile(file, { project: locations.projectRoot, guards });
}

export function deleteStoredGuards(locations: Locations): void {
  for (const file of listGuardsFiles(locations)) rmSync(file, { force: true });
}
