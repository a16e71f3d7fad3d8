import { parseArgs } from "node:util";
import { createEnabledEdit, editAiJson, schemaVersionEdit } from "../config/edit.ts";
import { createKeyMatcher, suggestId } from "../plan/settings.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Capability } from "../plugins/capability.ts";
import { createDefaultSelection, formatDefaultSelection } from "./default-selection.ts";
import { formatConsentAfterChange, type HostCommand } from "./environment.ts";

/** Lists the capabilities whose state differs from `enabled` because of a more specific key, `unless` or consent. */
function describeOutcome(id: string, enabled: boolean, { plan }: Workspace): string {
  const matchesId = createKeyMatcher(id);
  const exceptions = plan.capabilities
    .filter(({ capability, active }) => matchesId(capability) && active !== enabled)
    .map(({ capability, active, reason, withheldSettings }) => {
      const needsConsent = withheldSettings.some(({ name, value }) => name === "enabled" && value === enabled);
      return `  ${capability.id} stays ${active ? "on" : "off"}: ${needsConsent ? "the setting needs your consent" : reason}`;
    });
  return [`Set ${id} to ${enabled}.`, ...exceptions].join("\n");
}

export const createSetEnabledCommand =
  (enabled: boolean): HostCommand =>
  async (args, environment) => {
    const ids = parseArgs({ args, allowPositionals: true }).positionals;
    if (ids.length === 0)
      throw new Error("The <id> argument is missing. Specify a plugin name, a capability id or a glob.");
    const workspace = await environment.loadWorkspace();
    const { config, plugins } = workspace;
    const unknown = ids.find((id) => !plugins.some(({ capabilities }) => capabilities.some(createKeyMatcher(id))));
    if (unknown)
      throw new Error(
        `"${unknown}" matches no plugin or capability. ${suggestId(unknown, plugins) ?? "`status` lists the ids."}`,
      );
    // An `ai.json` with only `capabilities` would select no profile, which would deactivate every skill.
    const isTarget = (capability: Capability): boolean => ids.some((id) => createKeyMatcher(id)(capability));
    const initialEdits = config.hasAiJson ? [] : [schemaVersionEdit, ...createDefaultSelection(workspace, isTarget)];
    editAiJson(
      config,
      ids.map((id) => createEnabledEdit(config, id, enabled)),
      initialEdits,
    );
    const updated = await environment.loadWorkspace();
    const pendingConsent = await formatConsentAfterChange(environment, updated);
    const lines = [
      ...formatDefaultSelection(config),
      ...ids.map((id) => describeOutcome(id, enabled, updated)),
      ...pendingConsent,
    ];
    return { text: lines.join("\n"), reload: true };
  };
