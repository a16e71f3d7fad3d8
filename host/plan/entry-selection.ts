import type { PlannedCapability } from "./plan.ts";
import type { Workspace } from "./workspace.ts";

/** The entry that registers `/cratis` and activates every kind that no other entry claims. */
export const defaultEntry = "cratis";

/** Returns the active capabilities that `entry` activates: its own packaged ones, and external ones of its kinds. */
export function selectCapabilitiesForEntry(entry: string, { plugins, plan }: Workspace): PlannedCapability[] {
  const entryByKind = new Map(
    plugins
      .filter(({ origin }) => origin === "packaged")
      .flatMap(({ name, claims }) => claims.map((kind) => [kind, name] as const)),
  );
  return plan.capabilities.filter(
    ({ active, plugin, capability }) =>
      active &&
      entry === (plugin.origin === "packaged" ? plugin.name : (entryByKind.get(capability.kind) ?? defaultEntry)),
  );
}
