import { existsSync } from "node:fs";
import { join } from "node:path";
import type { JsonPath } from "../base/json.ts";
import type { Problem, SourceLocation } from "../base/problems.ts";
import { normalizeName } from "../base/text.ts";
import { type AiJsonFile, findProjectOnlyKeys, readAiJson } from "./ai-json.ts";
import { checkCliCompatibility } from "./cli-compatibility.ts";
import { aiJsonPath, findLocations, type Locations, resolveUserPath } from "./locations.ts";
import type { Origin } from "./origin.ts";
import { getListedPlugins, type ListedPlugin } from "./plugin-list.ts";

interface ConfigItem {
  text: string;
  at(): SourceLocation;
}

/** One key of `capabilities` or `mcpServers`. */
export interface Setting {
  key: string;
  /** Whether `key` is a server's id within its plugin, as under `mcpServers`. */
  isServerId: boolean;
  origin: Origin;
  /** `enabled`, `exposure` and the capability's own options. */
  values: Record<string, unknown>;
  at(...path: JsonPath): SourceLocation;
}

export interface Config extends Locations {
  hasAiJson: boolean;
  profiles: ConfigItem[];
  languages: ConfigItem[];
  harnesses: string[] | undefined;
  plugins: ListedPlugin[];
  /** The personal settings, followed by the project's. */
  settings: Setting[];
  problems: Problem[];
}

const languageAliases = new Map(
  Object.entries({ "c#": "csharp", cs: "csharp", dotnet: "csharp", ".net": "csharp", ts: "typescript", golang: "go" }),
);
const normalizeLanguage = (name: string): string => languageAliases.get(normalizeName(name)) ?? normalizeName(name);

const getListItems = (source: AiJsonFile | undefined, key: "profiles" | "languages"): ConfigItem[] =>
  source?.value[key]?.flatMap((text, index) => ({ text, at: () => source.at([key, index]) })) ?? [];

function getSettings(source: AiJsonFile | undefined, origin: Origin): Setting[] {
  if (!source) return [];
  const createSetting = (section: string, key: string, values: Setting["values"]): Setting => ({
    key: normalizeName(key),
    isServerId: section === "mcpServers",
    origin,
    values,
    at: (...path) => source.at([section, key, ...path]),
  });
  const capabilitySettings = Object.entries(source.value.capabilities ?? {}).map(([key, value]) =>
    createSetting("capabilities", key, typeof value === "boolean" ? { enabled: value } : value),
  );
  // The Cratis CLI writes `enabled: true` for every server, so only `false` has an effect here.
  const serverSettings = Object.entries(source.value.mcpServers ?? {}).map(([id, { enabled, eager, root }]) =>
    createSetting("mcpServers", id, {
      ...(enabled === false && { enabled }),
      ...(eager && { exposure: "direct" }),
      ...(typeof root === "string" && { root }),
    }),
  );
  // Disable a server whose setting is invalid: the setting may have been intended to disable it.
  const invalidServerSettings = source.dropped.flatMap(([section, id]) =>
    section === "mcpServers" && id !== undefined ? createSetting(section, String(id), { enabled: false }) : [],
  );
  return [...capabilitySettings, ...serverSettings, ...invalidServerSettings];
}

export function loadConfig(cwd: string): Config {
  const locations = findLocations(cwd);
  const problems: Problem[] = [];
  const readIfExists = (file: string): AiJsonFile | undefined =>
    existsSync(file) ? readAiJson(file, problems) : undefined;
  const personalFile = resolveUserPath(locations, "ai.json");
  const personal = readIfExists(personalFile);
  const project = readIfExists(join(locations.projectRoot, aiJsonPath));
  if (personal) problems.push(...findProjectOnlyKeys(personal));
  problems.push(...checkCliCompatibility(project));
  return {
    ...locations,
    hasAiJson: project !== undefined,
    profiles: getListItems(project, "profiles").map((profile) => ({ ...profile, text: normalizeName(profile.text) })),
    languages: getListItems(project, "languages").map((language) => ({
      ...language,
      text: normalizeLanguage(language.text),
    })),
    harnesses: project?.value.harnesses?.flatMap(normalizeName),
    plugins: [...getListedPlugins(personal, "personal", locations), ...getListedPlugins(project, "project", locations)],
    settings: [...getSettings(personal, "personal"), ...getSettings(project, "project")],
    problems,
  };
}
