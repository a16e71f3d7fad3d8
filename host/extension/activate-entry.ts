import type { KindName } from "../../manifest/types.ts";
import { formatCount } from "../base/format.ts";
import { messageOf, toSentence } from "../base/problems.ts";
import { getKind, kinds } from "../kinds/index.ts";
import type { Activation } from "../kinds/kind.ts";
import { defaultEntry, selectCapabilitiesForEntry } from "../plan/entry-selection.ts";
import { registerCratisCommand } from "./cratis-command.ts";

/** Activates the capabilities of `entry`, one kind at a time. A failure does not stop the remaining kinds. */
export async function activateEntry(entry: string, activation: Activation): Promise<void> {
  const { workspace, reporter } = activation.runtime;
  const capabilitiesByKind = Map.groupBy(
    selectCapabilitiesForEntry(entry, workspace),
    ({ capability }) => capability.kind,
  );
  for (const kind of Object.keys(kinds) as KindName[]) {
    const active = capabilitiesByKind.get(kind);
    if (!active) continue;
    try {
      await getKind({ kind }).activate?.(active, activation);
    } catch (error) {
      // A kind reports a single capability's failure itself, so this error applies to all of `active`.
      reporter.reportProblem({
        code: "capability-failed",
        file: workspace.config.projectRoot,
        cause: toSentence(
          `Entry "${entry}" failed to activate ${formatCount(active.length, kind)}: ${messageOf(error)}`,
        ),
        fix: "Correct the error and run /reload.",
      });
    }
  }
  if (entry !== defaultEntry) return;
  if (workspace.plan.needsSearch) activation.toolbox.declareSearch(activation.pi);
  registerCratisCommand(activation);
}
