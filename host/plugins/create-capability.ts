import type { Condition, Entry } from "../../manifest/types.ts";
import type { Capability, PluginHead } from "./capability.ts";

type SharedKeys = Pick<PluginHead, "when" | "unless" | "options" | "needsConsent">;
type MergedKeys = SharedKeys & Pick<PluginHead, "requiredOptions">;

const toConditionList = (conditions: Condition | Condition[] | undefined): Condition[] => [conditions ?? []].flat();

/** Merges the keys that both a plugin and a capability can have: `own` is added to `inherited`. */
export const mergeSharedKeys = (own: Pick<Entry, keyof SharedKeys>, inherited?: MergedKeys): MergedKeys => ({
  when: [...(inherited?.when ?? []), ...(own.when ? [toConditionList(own.when)] : [])],
  unless: [...(inherited?.unless ?? []), ...toConditionList(own.unless)],
  options: { ...inherited?.options, ...own.options?.properties },
  requiredOptions: [...(inherited?.requiredOptions ?? []), ...(own.options?.required ?? [])],
  needsConsent: [...(inherited?.needsConsent ?? []), ...(own.needsConsent ?? [])],
});

/** Creates a capability from a validated `entry`. `resolved` has the kind's metadata and the absolute paths. */
export function createCapability(
  plugin: PluginHead,
  entry: Entry,
  localId: string,
  resolved: Partial<Pick<Capability, "when" | "origin" | "source">> & { module?: string; file?: string },
): Capability {
  const { name, origin, directory, source } = plugin;
  const shared = mergeSharedKeys(entry, plugin);
  const when = [...shared.when, ...(resolved.when ?? [])];
  const identity = { id: `${name}/${localId}`, localId, plugin: name, origin, directory, source };
  return { ...entry, ...identity, ...shared, ...resolved, when } as Capability;
}
