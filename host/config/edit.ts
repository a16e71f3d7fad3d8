import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { writeAtomically } from "../base/atomic-write.ts";
import { withFileLock } from "../base/file-lock.ts";
import { isRecord, readJson } from "../base/json.ts";
import { applyJsonEdit, type JsonEdit } from "../base/json-edit.ts";
import { applyJsonListEdit, type JsonListEdit, removeJsonMember } from "../base/json-list-edit.ts";
import { confinePath } from "../base/paths.ts";
import { getSeverity, type Problem, ProblemError } from "../base/problems.ts";
import { assertUnicode, normalizeName } from "../base/text.ts";
import type { Config } from "./config.ts";
import { aiJsonPath, getBoundary } from "./locations.ts";
import type { Origin } from "./origin.ts";
import { getAiJsonFile } from "./plugin-list.ts";

function readCurrentText(file: string): string {
  if (!existsSync(file)) return "{}\n";
  const bytes = readFileSync(file);
  assertUnicode(file, bytes);
  return legacyHookDecode(bytes);
}

/** Throws if the `ai.json` of `origin` has an error, other than an unknown key outside `plugins`. */
export function assertEditable(config: Config, origin: Origin): void {
  const file = getAiJsonFile(config, origin);
  const isBlocking = ({ code, cause }: Problem): boolean =>
    getSeverity({ code }) === "error" && (code !== "unknown-key" || cause.startsWith('"plugins.'));
  const blockingProblem = config.problems.find((problem) => problem.file === file && isBlocking(problem));
  if (blockingProblem) throw new ProblemError(blockingProblem);
}

/** Reads and writes under a lock, so that concurrent commands keep each other's edits. */
function rewriteAiJson(config: Config, origin: Origin, initialEdits: JsonEdit[], edit: (text: string) => string): void {
  assertEditable(config, origin);
  const file = confinePath(getAiJsonFile(config, origin), getBoundary(config, origin));
  withFileLock(file, () => {
    const text = (existsSync(file) ? [] : initialEdits).reduce(applyJsonEdit, readCurrentText(file));
    writeAtomically(file, edit(text));
  });
}

/** Applies `edits` to the project's `ai.json`, after `initialEdits` if that creates the file. */
export const editAiJson = (config: Config, edits: JsonEdit[], initialEdits: JsonEdit[] = []): void =>
  rewriteAiJson(config, "project", initialEdits, (text) => edits.reduce(applyJsonEdit, text));

/** Edits `plugins` in the `ai.json` of `origin`, after `initialEdits` if that creates the file. */
export const editPluginList = (
  config: Config,
  origin: Origin,
  edit: Omit<JsonListEdit, "key">,
  initialEdits: JsonEdit[] = [],
): void => rewriteAiJson(config, origin, initialEdits, (text) => applyJsonListEdit(text, { key: "plugins", ...edit }));

/** Removes `keys` from `capabilities` in the project's `ai.json`. */
export const removeCapabilityKeys = (config: Config, keys: string[]): void =>
  rewriteAiJson(config, "project", [], (text) =>
    keys.reduce((edited, key) => removeJsonMember(edited, "capabilities", key), text),
  );

const getMember = (container: unknown, key: string): unknown =>
  Object.entries(isRecord(container) ? container : {}).findLast(
    ([actualKey]) => normalizeName(actualKey) === normalizeName(key),
  )?.[1];

/** Returns the edit that enables or disables `id` and preserves its options. */
export function createEnabledEdit({ projectRoot, hasAiJson }: Config, id: string, enabled: boolean): JsonEdit {
  const settings = hasAiJson && getMember(readJson(join(projectRoot, aiJsonPath)).value, "capabilities");
  return [isRecord(getMember(settings, id)) ? ["capabilities", id, "enabled"] : ["capabilities", id], enabled];
}

/** The first key of a new `ai.json`, as the Cratis CLI writes it. */
export const schemaVersionEdit: JsonEdit = [["schemaVersion"], "1.0"];
