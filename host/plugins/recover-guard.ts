import { entrySchemas } from "../../manifest/schema/entries.ts";
import type { Entry } from "../../manifest/types.ts";
import { isRecord } from "../base/json.ts";
import { ignoreErrors, type Problem } from "../base/problems.ts";
import { validateSchema } from "../base/schema.ts";
import type { Capability, PluginHead } from "./capability.ts";
import { createCapability } from "./create-capability.ts";
import { resolveManifestPath } from "./files.ts";
import { failGuard, isBlockingGuard } from "./guard-failure.ts";

const { properties } = entrySchemas.hook;

const pickValid = (value: unknown, schemas: Record<string, object>): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(isRecord(value) ? value : {}).filter(
      ([key, member]) => Object.hasOwn(schemas, key) && validateSchema(schemas[key] as object, member).length === 0,
    ),
  );

/**
 * If the invalid entry `value` is a guard, returns the failed guard that takes its place. It has only the entry's
 * valid keys: without the others it matches more calls, never fewer.
 */
export function recoverGuard(plugin: PluginHead, value: unknown, index: number, problem: Problem): Capability[] {
  if (!isRecord(value) || !value.guard) return [];
  const match = pickValid(value.match, properties.match.properties);
  if (!ignoreErrors(() => new RegExp(String(match.pattern)))) delete match.pattern;
  const defaults = { id: `guard-${index + 1}`, event: "tool_call" };
  const entry = { ...defaults, ...pickValid(value, properties), kind: "hook", guard: true, match } as Entry<"hook">;
  const guard = createCapability(plugin, entry, entry.id, {});
  if (!isBlockingGuard(guard)) return [];
  const repairPaths = entry.module ? [resolveManifestPath(plugin.directory, entry.module)] : [];
  return [failGuard(guard, problem, problem.code === "missing-file" ? repairPaths : [])];
}
