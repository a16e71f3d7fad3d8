import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { formatTable } from "../../base/format.ts";
import { hashSha256 } from "../../base/hash.ts";
import { confinePath } from "../../base/paths.ts";
import { ignoreErrors } from "../../base/problems.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { Capability, Plugin } from "../../plugins/capability.ts";
import { createConsentedPlan } from "../consented-plan.ts";

/** Matches a path in a command line, such as `${pluginRoot}/format.mjs`, and captures its relative part. */
const scriptPattern = /\$\{?(?:pluginRoot|CLAUDE_PLUGIN_ROOT)\}?"?\/([^\s"']+)/g;

function listScripts(capability: Capability): string[] {
  const { command = "", args = [], directory } = capability as Capability & { command?: string; args?: string[] };
  return [...[command, ...args].join(" ").matchAll(scriptPattern)].flatMap(
    ([, path = ""]) => ignoreErrors(() => confinePath(join(directory, path), directory)) ?? [],
  );
}

/** Returns a value that changes with the capability's entry, module, script or Markdown file, but not with its directory. */
function computeSignature(capability: Capability): unknown[] {
  const { boundary, directory, module, file } = capability as Capability & { module?: string; file?: string };
  const entry = JSON.stringify(capability, (_key, value) =>
    typeof value === "string" ? value.replaceAll(boundary ?? directory, "") : value,
  );
  const paths = [module, file, ...listScripts(capability)];
  // The order of keys differs between a capability from the cache and one from its manifest.
  return [JSON.parse(entry), paths.map((path) => path && ignoreErrors(() => hashSha256(readFileSync(path))))];
}

const indexById = (plugins: Plugin[]): Map<string, Capability> =>
  new Map(
    plugins.flatMap(({ capabilities }) => capabilities.map((capability) => [capability.id, capability] as const)),
  );

/** Returns a table of the capabilities that were added, changed or removed. */
export function formatCapabilityChanges(previousPlugins: Plugin[], currentPlugins: Plugin[]): string {
  const [previous, current] = [indexById(previousPlugins), indexById(currentPlugins)];
  const rows = [...new Map([...previous, ...current])].flatMap(([id, capability]) => {
    const old = previous.get(id);
    if (old && current.has(id) && isDeepStrictEqual(computeSignature(old), computeSignature(capability))) return [];
    return [[`  ${old ? (current.has(id) ? "changed" : "removed") : "added"}`, id, capability.kind]];
  });
  return formatTable(rows) || "  No capability's entry, module, script or Markdown file changed.";
}

const getName = (capability: Capability): unknown => (capability as { name?: unknown }).name;

/** Returns a line for each capability that loses its name to one that `after` adds, now or after consent. */
export function formatNameConflicts(before: Workspace, after: Workspace): string[] {
  const previouslyActive = new Map(
    createConsentedPlan(before).capabilities.flatMap(({ active, capability }) =>
      active ? [[capability.id, capability] as const] : [],
    ),
  );
  return createConsentedPlan(after).capabilities.flatMap(({ capability, reason }) => {
    const previous = previouslyActive.get(capability.id);
    if (!previous) return [];
    const subject = `The ${capability.kind} ${capability.id}`;
    if (reason.startsWith("replaced by")) return `${subject} is ${reason}. To keep it, disable the replacement.`;
    const isRenamed = "unqualifiedName" in capability && getName(capability) !== getName(previous);
    return isRenamed ? `${subject} is now named "${getName(capability)}", because another has its name.` : [];
  });
}
