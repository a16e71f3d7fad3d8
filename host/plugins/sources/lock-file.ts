import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomically } from "../../base/atomic-write.ts";
import { isRecord, type ParsedJsonFile, readJson } from "../../base/json.ts";
import { confinePath } from "../../base/paths.ts";
import { ProblemError } from "../../base/problems.ts";
import { schemaProblems } from "../../base/schema.ts";
import { getBoundary, type Locations } from "../../config/locations.ts";
import type { Origin } from "../../config/origin.ts";
import { getAiJsonFile } from "../../config/plugin-list.ts";

const formatVersion = 1;

const restoreFix = "Restore the file from Git, or delete it and run `update`.";

/** A Git source has `commit`, and an npm source has `version` and `integrity`. */
export interface Pin {
  commit?: string;
  version?: string;
  integrity?: string;
}

export interface LockEntry extends Pin {
  /** The pins of a marketplace's plugins that have their own source, by name. */
  plugins?: Record<string, Pin & { source: string }>;
}

/** The entries by the source's text in `ai.json`. */
export type Lock = Map<string, LockEntry>;

const pinProperties = {
  commit: { type: "string", pattern: "^([0-9a-f]{40}|[0-9a-f]{64})$" },
  version: { type: "string", pattern: "^\\d+\\.\\d+\\.\\d+[\\w.+-]*$" },
  integrity: { type: "string", pattern: "^sha512-[A-Za-z0-9+/]{86}==$" },
};
const createRecordSchema = (properties: object): object => ({
  type: "object",
  additionalProperties: { type: "object", properties },
});
const lockSchema = {
  type: "object",
  required: ["version", "sources"],
  properties: {
    version: { const: formatVersion },
    sources: createRecordSchema({ ...pinProperties, plugins: createRecordSchema(pinProperties) }),
  },
};

export const getLockFile = (locations: Locations, origin: Origin): string =>
  join(dirname(getAiJsonFile(locations, origin)), "ai.lock.json");

/** A program writes the file, so a syntax error is usually a merge conflict. */
function readLockJson(file: string): ParsedJsonFile {
  try {
    return readJson(file);
  } catch (error) {
    if (!(error instanceof ProblemError) || error.problem.code !== "invalid-json") throw error;
    const conflictFix = "After a merge conflict, keep one side and run `update <source>` for each source of the other.";
    throw new ProblemError({ ...error.problem, fix: `${restoreFix} ${conflictFix}` });
  }
}

/** Returns an empty lock if there is no file. Throws if it is invalid, so that no command overwrites it. */
export function readLock(locations: Locations, origin: Origin): Lock {
  const file = getLockFile(locations, origin);
  if (!existsSync(file)) return new Map();
  const json = readLockJson(confinePath(file, getBoundary(locations, origin)));
  const version = isRecord(json.value) && json.value.version;
  if (Number(version) > formatVersion) {
    const cause = `A newer @cratis/pi wrote this lock file: its version is ${version}, expected ${formatVersion}.`;
    throw new ProblemError({ code: "invalid-value", file, cause, fix: "Update @cratis/pi." });
  }
  const [problem] = schemaProblems(lockSchema, json.value, json);
  if (problem) throw new ProblemError({ ...problem, fix: restoreFix });
  return new Map(Object.entries((json.value as { sources: Record<string, LockEntry> }).sources));
}

/** Sorts the entries, so that the file does not depend on the order of commands. */
export function writeLock(locations: Locations, origin: Origin, lock: Lock): void {
  const file = confinePath(getLockFile(locations, origin), getBoundary(locations, origin));
  const entries = [...lock].filter(([, entry]) => Object.keys(entry).length > 0);
  if (entries.length === 0 && !existsSync(file)) return;
  const sources = Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  writeAtomically(file, `${JSON.stringify({ version: formatVersion, sources }, null, 2)}\n`);
}

/** Returns the version or the abbreviated commit. */
export const formatPin = ({ commit, version }: Pin): string => version ?? commit?.slice(0, 12) ?? "";
