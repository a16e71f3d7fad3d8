import { isPattern } from "../../base/globs.ts";
import type { Setting } from "../../config/config.ts";
import { removeCapabilityKeys } from "../../config/edit.ts";
import type { Origin } from "../../config/origin.ts";
import { getKind } from "../../kinds/index.ts";
import { createSettingFinder } from "../../plan/settings.ts";
import type { Workspace } from "../../plan/workspace.ts";

function listAppliedSettings(settings: Setting[], { plugins }: Workspace): Set<Setting> {
  const findSettings = createSettingFinder(settings, getKind);
  return new Set(plugins.flatMap(({ capabilities }) => capabilities.flatMap(findSettings)));
}

/** `name` finds the keys of a plugin that was not installed, whose capabilities are unknown. */
function listUnusedSettings(name: string, before: Workspace, after: Workspace): Setting[] {
  const { settings } = after.config;
  const [appliedBefore, appliedAfter] = [listAppliedSettings(settings, before), listAppliedSettings(settings, after)];
  const remainingNames = new Set(after.plugins.map((plugin) => plugin.name.toLowerCase()));
  return settings.filter((setting) => {
    const [pluginName = ""] = setting.key.split("/");
    const wasApplied = appliedBefore.has(setting) || pluginName === name.toLowerCase();
    return wasApplied && !appliedAfter.has(setting) && !remainingNames.has(pluginName);
  });
}

/**
 * Options may be hard to restore and may be secret, so they are neither deleted nor printed. A personal key may apply
 * in another project, and a glob to another plugin.
 */
const isDisposable = ({ key, isServerId, origin, values }: Setting): boolean =>
  origin === "project" &&
  !isServerId &&
  !isPattern(key.split("/")[0] ?? "") &&
  Object.keys(values).every((name) => name === "enabled");

/**
 * Deletes the project's keys that only enabled or disabled the plugin `name`, which was removed from the `ai.json` of
 * `origin`. Returns the lines that list the deleted keys, and those that remain without an effect.
 */
export function removeUnusedSettings(name: string, origin: Origin, before: Workspace, after: Workspace): string[] {
  const unused = listUnusedSettings(name, before, after);
  // A teammate may still have a personal plugin that this user has removed.
  const deleted = origin === "project" ? unused.filter(isDisposable) : [];
  const kept = unused.filter((setting) => !deleted.includes(setting));
  const formatList = (heading: string, rows: string[]): string[] =>
    rows.length > 0 ? [heading, ...rows.map((row) => `  ${row}`)] : [];
  const lines = [
    ...formatList(
      'Removed its keys under "capabilities":',
      deleted.map(({ key, values }) => `"${key}": ${values.enabled ?? "{}"}`),
    ),
    ...formatList(
      "Kept these keys, which now match nothing in this project. Delete those that you no longer need:",
      kept.map(({ key, at }) => `"${key}" in ${at().file}`),
    ),
  ];
  if (deleted.length > 0)
    removeCapabilityKeys(
      after.config,
      deleted.map(({ key }) => key),
    );
  return lines;
}
