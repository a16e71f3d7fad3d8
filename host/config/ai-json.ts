import { parse } from "jsonc-parser";
import { AiJson } from "../../manifest/schema/ai-json.ts";
import { isRecord, type JsonPath, readJson } from "../base/json.ts";
import { findDuplicateKeys } from "../base/json-duplicates.ts";
import { collectProblem, ignoreErrors, type Problem, type SourceLocation } from "../base/problems.ts";
import { validateSchema } from "../base/schema.ts";
import { findNearestMatch } from "../base/suggest.ts";
import { normalizeName, readText } from "../base/text.ts";

export interface AiJsonFile {
  file: string;
  /** The valid parts of the file. An invalid list item leaves an array hole, so other items keep their indexes. */
  value: AiJson;
  at(path: JsonPath): SourceLocation;
  /** The paths of the invalid values that were removed from `value`. */
  dropped: JsonPath[];
}

const knownKeys = Object.keys(AiJson.properties);

const findKnownKey = (key: unknown): string | undefined =>
  knownKeys.find((knownKey) => knownKey.toLowerCase() === normalizeName(String(key)));

/** Other tools' keys are not checked. Below the ids, the keys are options, whose letter case matters. */
function normalizeKey(key: string, path: JsonPath): string | undefined {
  if (!findKnownKey(path[0] ?? key)) return undefined;
  return path.length <= 1 ? normalizeName(key) : key;
}

function deleteAtPath(container: unknown, [key = "", ...rest]: JsonPath): void {
  const members = container as Record<string | number, unknown> | undefined;
  if (rest.length > 0) deleteAtPath(members?.[key], rest);
  else delete members?.[key];
}

/** Returns the `false` switches that can still be read from an unparsable file, so that a typo enables nothing. */
function recoverDisabledSettings(file: string): AiJson {
  const value: unknown = ignoreErrors(() => parse(readText(file)));
  const listDisabled = (section: string) =>
    Object.entries(isRecord(value) ? value : {})
      .flatMap(([key, members]) => (findKnownKey(key) === section && isRecord(members) ? Object.entries(members) : []))
      .filter(([, setting]) => (isRecord(setting) ? setting.enabled : setting) === false)
      .map(([id]) => [id, { enabled: false }] as const);
  return {
    capabilities: Object.fromEntries(listDisabled("capabilities")),
    mcpServers: Object.fromEntries(listDisabled("mcpServers")),
  };
}

/** Reads an `ai.json`. An invalid value is reported and skipped, and an unparsable file only disables. */
export function readAiJson(file: string, problems: Problem[]): AiJsonFile {
  const json = collectProblem(problems, file, () => readJson(file));
  if (!json) return { file, value: recoverDisabledSettings(file), at: () => ({ file }), dropped: [] };

  problems.push(...findDuplicateKeys(file, json.text, normalizeKey));
  const value: Record<string, unknown> = {};
  const actualKeys = new Map<unknown, string>();
  for (const [key, member] of Object.entries(isRecord(json.value) ? json.value : {})) {
    const knownKey = findNearestMatch(normalizeName(key), knownKeys);
    if (knownKey && findKnownKey(key)) {
      value[knownKey] = member;
      actualKeys.set(knownKey, key);
    } else if (knownKey && knownKey !== "$schema") {
      const cause = `"${key}" is not a known key.`;
      problems.push({ ...json.at([key]), code: "unknown-key", cause, fix: `Did you mean "${knownKey}"?` });
    }
  }

  const at = (path: JsonPath): SourceLocation =>
    json.at(path.map((key, depth) => (depth ? key : (actualKeys.get(key) ?? key))));
  const errors = validateSchema(AiJson, isRecord(json.value) ? value : json.value);
  for (const { path, ...error } of errors) {
    problems.push({ ...at(path), ...error });
    deleteAtPath(value, path);
  }
  // The validator reports a limited number of errors. If any remain after the removals, ignore the whole file.
  const isValid = errors.length === 0 || validateSchema(AiJson, value).length === 0;
  return { file, value: isValid ? value : {}, at, dropped: errors.map(({ path }) => path) };
}

/** Returns a warning for each key of a personal `ai.json` that only a project's can set. */
export const findProjectOnlyKeys = ({ value, at }: AiJsonFile): Problem[] =>
  (["profiles", "languages"] as const)
    .filter((key) => value[key]?.length)
    .map((key) => ({
      ...at([key]),
      code: "questionable-setting",
      cause: `"${key}" has no effect in your personal ai.json.`,
      fix: "Move it to the project's .cratis/ai.json.",
    }));
