import { assertEditable, editPluginList } from "../../config/edit.ts";
import { getAiJsonFile, type ListedPlugin } from "../../config/plugin-list.ts";
import type { Workspace } from "../../plan/workspace.ts";
import { writeLock } from "../../plugins/sources/lock-file.ts";
import type { HostCommand } from "../environment.ts";
import {
  createListedPluginFinder,
  formatNewProblems,
  isListedBy,
  lockPluginList,
  parseSourceArguments,
  readListedPins,
} from "./support.ts";
import { removeUnusedSettings } from "./unused-settings.ts";

/** Returns the marketplace's other selected plugins if `name` is one of its plugins, and otherwise none. */
function listRemainingItems(name: string, listed: ListedPlugin, workspace: Workspace): string[] {
  const plugins = workspace.plugins.filter((plugin) => isListedBy(plugin, listed));
  const items = listed.selection ?? plugins.flatMap((plugin) => plugin.marketplaceItemName ?? []);
  const plugin = plugins.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  const itemName = (plugin?.marketplaceItemName ?? name).toLowerCase();
  const remaining = items.filter((item) => item.toLowerCase() !== itemName);
  return remaining.length < items.length ? remaining : [];
}

/** Keeps the downloaded files, which other projects may use. */
export const runRemove: HostCommand = async (args, environment) => {
  const { names, isPersonal } = parseSourceArguments(args);
  const [name] = names;
  if (!name || names.length > 1)
    throw new Error(`remove takes one name. Run: ${environment.formatCommand("remove <name> [--user]")}`);
  const findListed = async (workspace: Workspace): Promise<ListedPlugin> => {
    const candidates = workspace.config.plugins.filter(({ origin }) => !isPersonal || origin === "personal");
    return (await createListedPluginFinder(candidates, workspace))(name);
  };
  const initial = await environment.loadWorkspace();
  using _mutex = lockPluginList(initial.config, (await findListed(initial)).origin);
  const before = await environment.loadWorkspace();
  const { config } = before;
  const listed = await findListed(before);
  const { text, origin, index } = listed;
  assertEditable(config, origin);
  const lock = readListedPins(before, origin);

  const remaining = listRemainingItems(name, listed, before);
  const value = remaining.length > 0 ? { source: text, plugins: remaining } : undefined;
  editPluginList(config, origin, { index, value });
  const { plugins: itemPins = {}, ...pin } = lock.get(text) ?? {};
  const isRemaining = ([item]: [string, unknown]): boolean =>
    remaining.some((other) => other.toLowerCase() === item.toLowerCase());
  const remainingPins = Object.entries(itemPins).filter(isRemaining);
  if (remaining.length === 0) lock.delete(text);
  else lock.set(text, remainingPins.length > 0 ? { ...pin, plugins: Object.fromEntries(remainingPins) } : pin);
  writeLock(config, origin, lock);

  const subject = remaining.length > 0 ? `${name} of ${text}` : text;
  const after = await environment.loadWorkspace();
  // `removeUnusedSettings` lists the keys that no longer match.
  const problems = after.problems.filter(({ code }) => code !== "unknown-capability");
  const lines = [
    `Removed ${subject} from ${getAiJsonFile(config, origin)}`,
    ...removeUnusedSettings(name, origin, before, after),
    ...formatNewProblems(before, { ...after, problems }, environment),
  ];
  return { text: lines.join("\n"), reload: true };
};
