import { isPattern, nameMatcher } from "../base/globs.ts";
import type { Problem } from "../base/problems.ts";
import { validateSchema } from "../base/schema.ts";
import { findNearestMatch, suggestCorrection } from "../base/suggest.ts";
import type { Setting } from "../config/config.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import type { GetPlanKind } from "./kind.ts";
import { getPlanningSchema } from "./option-values.ts";

/** Returns the settings that apply to `capability`, in ascending precedence. */
export type SettingFinder = (capability: Capability) => Setting[];

const hostKeys = ["enabled", "exposure"];

const listCapabilities = (plugins: Plugin[]): Capability[] => plugins.flatMap((plugin) => plugin.capabilities);

/** Project settings override personal ones. Within each, the key with more literal characters takes precedence. */
function getPrecedence({ key, isServerId, origin }: Setting, capability: Capability): number {
  const layer = origin === "project" ? 1e6 : 0;
  if (isServerId) return layer + 1e5;
  return layer + (key === capability.id.toLowerCase() ? 2e5 : key.replace(/[*?]/g, "").length);
}

/** Returns the literal keys that match `id`: "a/b" gives "a" and "a/b". */
function listIdPrefixes({ id }: Capability): string[] {
  const segments = id.toLowerCase().split("/");
  return segments.map((_segment, index) => segments.slice(0, index + 1).join("/"));
}

export function createSettingFinder(settings: Setting[], getKind: GetPlanKind): SettingFinder {
  const globs = settings
    .filter(({ key }) => isPattern(key))
    .map((setting) => ({ setting, matches: nameMatcher([setting.key]) }));
  const byKey = Map.groupBy(settings, ({ key, isServerId }) => (isServerId ? `mcpServers.${key}` : key));
  const namedPlugins = new Set(settings.map(({ key }) => key.split("/")[0]));
  const findSettings: SettingFinder = (capability) => {
    const serverId = getKind(capability).getServerId?.(capability);
    const serverKeys = serverId ? [`mcpServers.${serverId.toLowerCase()}`] : [];
    return [
      ...[...listIdPrefixes(capability), ...serverKeys].flatMap((name) => byKey.get(name) ?? []),
      ...globs.filter(({ matches }) => matches(capability.id)).map(({ setting }) => setting),
    ].sort((a, b) => getPrecedence(a, capability) - getPrecedence(b, capability));
  };
  const cache = new Map<Capability, Setting[]>();
  // Most plugins have no setting, and this runs twice for each capability at each start.
  return (capability) =>
    globs.length > 0 || namedPlugins.has(capability.plugin.toLowerCase()) || getKind(capability).getServerId
      ? cache.getOrInsertComputed(capability, findSettings)
      : [];
}

/** Returns each option's last valid value in `settings`, or its default. */
export function resolveOptions(capability: Capability, settings: Setting[]): Record<string, unknown> {
  const options: Record<string, unknown> = {};
  for (const name in capability.options) {
    const schema = capability.options[name] as Capability["options"][string];
    const setting = settings.findLast(
      ({ values }) =>
        name in values && validateSchema(getPlanningSchema(schema, values[name]), values[name]).length === 0,
    );
    const value = setting ? setting.values[name] : schema.default;
    if (value !== undefined) options[name] = value;
  }
  return options;
}

function findOptionProblems(setting: Setting, targets: Capability[]): Problem[] {
  const declared = targets
    .flatMap(({ options }) => Object.entries(options))
    .map(([name, schema]) => [name, getPlanningSchema(schema, setting.values[name])]);
  const properties = { ...Object.fromEntries(hostKeys.map((key) => [key, true])), ...Object.fromEntries(declared) };
  return validateSchema({ type: "object", properties, additionalProperties: false }, setting.values).map(
    ({ path, ...error }) => ({ ...setting.at(...path), ...error }),
  );
}

/** Returns a "Did you mean" sentence with the plugin name or capability id nearest to `key`. */
export function suggestId(key: string, plugins: Plugin[]): string | undefined {
  const capabilities = listCapabilities(plugins);
  const nearest =
    capabilities.find(({ localId }) => localId.toLowerCase() === key.toLowerCase())?.id ??
    findNearestMatch(key, [...plugins.map(({ name }) => name), ...capabilities.map(({ id }) => id)]);
  return nearest && `Did you mean "${nearest}"?`;
}

function findUnknownKeyProblems(
  { key, isServerId, origin, at }: Setting,
  plugins: Plugin[],
  getKind: GetPlanKind,
): Problem[] {
  const [pluginName] = key.split("/");
  // The key may name an entry that failed to load, which is already reported.
  if (plugins.some(({ name, problems }) => name.toLowerCase() === pluginName && problems.length > 0)) return [];
  const serverIds = listCapabilities(plugins).flatMap(
    (capability) => getKind(capability).getServerId?.(capability) ?? [],
  );
  const suggestion = isServerId ? suggestCorrection(key, serverIds, "") : suggestId(key, plugins);
  // A personal setting may be meant for another project's plugin.
  if (origin === "personal" && !suggestion) return [];
  const cause = `The key "${key}" matches no ${isServerId ? "MCP server" : "plugin or capability"}.`;
  return [{ ...at(), code: "unknown-capability", cause, fix: suggestion || "Remove the key; `status` lists the ids." }];
}

/** Returns the problems of settings that match no capability or have invalid options. */
export function findSettingProblems(
  settings: Setting[],
  plugins: Plugin[],
  findSettings: SettingFinder,
  getKind: GetPlanKind,
): Problem[] {
  const targetsBySetting = new Map(settings.map((setting): [Setting, Capability[]] => [setting, []]));
  for (const capability of listCapabilities(plugins)) {
    for (const setting of findSettings(capability)) targetsBySetting.get(setting)?.push(capability);
  }
  return [...targetsBySetting].flatMap(([setting, targets]) => {
    if (targets.length === 0) return findUnknownKeyProblems(setting, plugins, getKind);
    return Object.keys(setting.values).every((key) => hostKeys.includes(key))
      ? []
      : findOptionProblems(setting, targets);
  });
}

/** Returns a predicate for the capabilities that `key` applies to under `capabilities` in `ai.json`. */
export function createKeyMatcher(key: string): (capability: Capability) => boolean {
  const lowerCaseKey = key.toLowerCase();
  const matchesGlob = isPattern(key) ? nameMatcher([lowerCaseKey]) : undefined;
  return (capability) => listIdPrefixes(capability).includes(lowerCaseKey) || (matchesGlob?.(capability.id) ?? false);
}
