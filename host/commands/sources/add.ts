import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { formatCount, formatStateMarker, formatTable } from "../../base/format.ts";
import { relativePath } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import { assertEditable, editPluginList, schemaVersionEdit } from "../../config/edit.ts";
import type { Origin } from "../../config/origin.ts";
import { getAiJsonFile, getListBase, type ListedPlugin } from "../../config/plugin-list.ts";
import type { Workspace } from "../../plan/workspace.ts";
import type { Plugin } from "../../plugins/capability.ts";
import { downloadListedSource } from "../../plugins/sources/download-listed.ts";
import { formatPin, type LockEntry, writeLock } from "../../plugins/sources/lock-file.ts";
import { parseSource } from "../../plugins/sources/specifier.ts";
import { createConsentedPlan } from "../consented-plan.ts";
import { createDefaultSelection, formatDefaultSelection } from "../default-selection.ts";
import { formatConsentAfterChange, type HostCommand } from "../environment.ts";
import { formatCapabilityChanges, formatNameConflicts } from "./capability-changes.ts";
import {
  assertUsable,
  createDownloadOptions,
  formatNewProblems,
  getListedIdentity,
  isListedBy,
  loadListedPlugins,
  lockPluginList,
  parseSourceArguments,
  readListedPins,
} from "./support.ts";

const maxListedCapabilities = 40;

/** A directory is typed relative to the working directory, but listed relative to the project root. */
function toListedText(argument: string, config: Config, origin: Origin): string {
  const path = resolve(config.cwd, argument);
  if (parseSource(argument) || !existsSync(path)) return argument.trim();
  return origin === "project" ? `./${relativePath(config.projectRoot, path)}` : path;
}

/** Returns the distinct `names` that are not in `excluded`, ignoring letter case. */
function excludeNames(names: string[], excluded: string[]): string[] {
  const namesByKey = new Map(names.map((name) => [name.toLowerCase(), name]));
  for (const name of excluded) namesByKey.delete(name.toLowerCase());
  return [...namesByKey.values()];
}

/** Adds `names` to what the item already loads from its marketplace. */
function mergeSelection(names: string[], existing: ListedPlugin | undefined, plugins: Plugin[]): string[] | undefined {
  if (names.length === 0) return existing?.selection;
  const loaded = plugins.flatMap(
    (plugin) => (existing && isListedBy(plugin, existing) && plugin.marketplaceItemName) || [],
  );
  const current = existing?.selection ?? loaded;
  const added = excludeNames(names, current);
  return added.length === 0 ? existing?.selection : [...current, ...added];
}

/** Extends the selection of `listed` to every plugin that its marketplace contains itself. */
async function selectAllPlugins(listed: ListedPlugin, entry: LockEntry, config: Config): Promise<string[] | undefined> {
  const { selection = [] } = listed;
  const { plugins } = await loadListedPlugins({ ...listed, selection: undefined }, entry, config);
  const contained = plugins.flatMap(({ marketplaceItemName }) => marketplaceItemName ?? []);
  const added = excludeNames(contained, selection);
  // A plugin with a source of its own loads only if it is named.
  const needsNames = added.length === 0 || excludeNames(selection, contained).length > 0;
  return needsNames ? [...selection, ...added] : undefined;
}

function describePlugins(plugins: Plugin[], { plan }: Workspace): string[] {
  const isBrief = plugins.length > 1 && plugins.flatMap((plugin) => plugin.capabilities).length > maxListedCapabilities;
  return plugins.map(({ name, version }) => {
    const members = plan.capabilities.filter(({ plugin }) => plugin.name === name);
    const byKind = Map.groupBy(members, ({ capability }) => capability.kind);
    const counts = [...byKind].map(([kind, { length }]) => formatCount(length, kind)).join(", ");
    const heading = `${name}${version ? ` ${version}` : ""}: ${counts || "no capabilities"}`;
    const rows = members.map(({ capability, active, reason }) => [
      `  ${formatStateMarker(active)} ${capability.id}`,
      capability.kind,
      active ? "" : reason,
    ]);
    return isBrief || rows.length === 0 ? heading : `${heading}\n${formatTable(rows)}`;
  });
}

export const runAdd: HostCommand = async (args, environment) => {
  const { names, isPersonal } = parseSourceArguments(args);
  const [argument, ...pluginNames] = names;
  if (!argument?.trim())
    throw new Error(`The source is missing. Run: ${environment.formatCommand("add <source> [plugin...] [--user]")}`);
  const origin = isPersonal ? "personal" : "project";
  using _mutex = lockPluginList((await environment.loadWorkspace()).config, origin);
  const before = await environment.loadWorkspace();
  const { config } = before;
  assertEditable(config, origin);
  const lock = readListedPins(before, origin);

  // Another revision of a listed source replaces it.
  const text = toListedText(argument, config, origin);
  const existing = config.plugins.find(
    (listed) => listed.origin === origin && getListedIdentity(listed.text) === getListedIdentity(text),
  );
  const file = getAiJsonFile(config, origin);
  const listed: ListedPlugin = {
    text,
    selection: mergeSelection(pluginNames, existing, before.plugins),
    origin,
    base: getListBase(config, origin),
    index: -1,
    at: () => ({ file }),
  };
  const errors: string[] = [];
  const options = { ...createDownloadOptions(config, environment, errors), entry: lock.get(text) };
  const entry: LockEntry = await downloadListedSource(listed, config, options);
  const isListed = existing?.text === text;
  if (isListed && listed.selection && pluginNames.length === 0)
    listed.selection = await selectAllPlugins(listed, entry, config);
  const { selection } = listed;
  const isUnchanged = isListed && selection?.length === existing.selection?.length;
  const loaded = await loadListedPlugins(listed, entry, config);
  assertUsable(listed, loaded);

  // An `ai.json` with only `plugins` would select no profile, which would deactivate every skill.
  const needsProfiles = origin === "project" && !config.hasAiJson;
  const initialEdits = needsProfiles ? [schemaVersionEdit, ...createDefaultSelection(before, () => false)] : [];
  const value = selection ? { source: text, plugins: selection } : text;
  // Each step leaves every listed source pinned.
  writeLock(config, origin, lock.set(text, entry));
  if (!isUnchanged) editPluginList(config, origin, { index: existing?.index, value }, initialEdits);
  if (existing && existing.text !== text && lock.delete(existing.text)) writeLock(config, origin, lock);

  const after = await environment.loadWorkspace();
  const costChange = createConsentedPlan(after).contextChars - createConsentedPlan(before).contextChars;
  const needsConsent = after.plan.capabilities.some(
    ({ plugin, consent }) => isListedBy(plugin, listed) && consent?.granted === false,
  );
  const previousPlugins = before.plugins.filter((plugin) => existing && isListedBy(plugin, existing));
  const plugins = after.plugins.filter((plugin) => isListedBy(plugin, listed));
  const changes =
    !isListed && previousPlugins.length > 0
      ? [`It replaces ${existing?.text}:`, formatCapabilityChanges(previousPlugins, plugins)]
      : [];
  const subject = `${text}${formatPin(entry) && ` (${formatPin(entry)})`}`;
  const lines = [
    ...(needsProfiles ? formatDefaultSelection(config) : []),
    isUnchanged ? `${subject} is already listed in ${file}` : `Added ${subject} to ${file}`,
    ...describePlugins(plugins, after),
    ...changes,
    ...formatNameConflicts(before, after),
    `Context cost: ${costChange < 0 ? "" : "+"}${costChange} characters a request${needsConsent ? ", once you have consented" : ""}`,
    ...formatNewProblems(before, after, environment),
    ...errors,
    ...(await formatConsentAfterChange(environment, after)),
  ];
  return { text: lines.join("\n"), reload: true, failed: errors.length > 0 };
};
