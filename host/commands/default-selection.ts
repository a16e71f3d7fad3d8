import { join } from "node:path";
import type { JsonEdit } from "../base/json-edit.ts";
import type { Config } from "../config/config.ts";
import { aiJsonPath } from "../config/locations.ts";
import { buildCatalog } from "../plan/profiles.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Capability } from "../plugins/capability.ts";
import { createConsentedPlan } from "./consented-plan.ts";

/** Returns the ids that are active with `config`, given consent to everything. */
function listActiveIds(config: Config, { plugins }: Workspace): Set<string> {
  const { capabilities } = createConsentedPlan({ config, plugins });
  return new Set(capabilities.flatMap(({ active, capability }) => (active ? capability.id : [])));
}

/**
 * Returns the content of a first `ai.json` that selects what is active without one: the profiles that compose all
 * others, and a switch for each remaining difference except the capabilities that `isExcluded`.
 */
export function createDefaultSelection(
  workspace: Workspace,
  isExcluded: (capability: Capability) => boolean,
): JsonEdit[] {
  const { config, plugins } = workspace;
  const catalog = [...buildCatalog(plugins)];
  const composedIds = new Set(catalog.flatMap(([, { composes = [] }]) => composes.map((id) => id.toLowerCase())));
  const profiles = catalog.map(([id]) => id).filter((id) => !composedIds.has(id));
  const items = profiles.map((text) => ({ text, at: () => ({ file: config.projectRoot }) }));
  const expected = listActiveIds(config, workspace);
  const actual = listActiveIds({ ...config, hasAiJson: true, profiles: items }, workspace);
  const switches = plugins.flatMap(({ name, when, capabilities }): JsonEdit[] => {
    const differing = capabilities.filter(({ id }) => expected.has(id) !== actual.has(id));
    // `true` for the plugin would also override a capability's own `when`.
    const isWholePlugin =
      differing.length > 1 &&
      capabilities.every((member) => !actual.has(member.id) && member.when.length === when.length);
    if (isWholePlugin) return differing.every(isExcluded) ? [] : [[["capabilities", name], true]];
    return differing
      .filter((capability) => !isExcluded(capability))
      .map(({ id }) => [["capabilities", id], expected.has(id)]);
  });
  return [[["profiles"], profiles], ...switches];
}

/** Returns the line that reports a first `ai.json`, or an empty array if `config` was read from one. */
export const formatDefaultSelection = ({ hasAiJson, projectRoot }: Config): string[] =>
  hasAiJson ? [] : [`Wrote ${join(projectRoot, aiJsonPath)}, with the profiles that keep every skill on.`];
