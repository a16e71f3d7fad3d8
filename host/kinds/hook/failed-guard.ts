import type { ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { realPath } from "../../base/paths.ts";
import type { GuardFailure } from "../../plugins/capability.ts";
import { messageToolName } from "../../runtime/tool-hooks/tool-hooks.ts";
import { fileTools, type ToolEvent, targetPaths } from "../../shell/tool-calls.ts";

export const formatFailureReason = (id: string, cause: string): string =>
  `${id} COULD NOT RUN, so this call was stopped unchecked. This is not a refusal: ${cause}`;

export const formatWithheldResult = (id: string, cause: string, { toolName }: ToolEvent): string =>
  toolName === messageToolName
    ? `${id} COULD NOT RUN, so a hook's message is withheld. ${cause}`
    : `${id} COULD NOT RUN, so this result is withheld. The call itself ran: do not repeat it. ${cause}`;

/** Whether the call only reads or edits one of `repairPaths`. */
export function isRepairCall(event: ToolEvent, repairPaths: string[], cwd: string): boolean {
  const paths = repairPaths.length > 0 && fileTools.includes(event.toolName) ? targetPaths(event, cwd) : [];
  return paths.length > 0 && paths.every((path) => repairPaths.some((other) => realPath(other) === realPath(path)));
}

/** Blocks a call that the failed guard `id` matches, unless it reads or edits a file that needs the repair. */
export function blockUnlessRepair(
  id: string,
  { description, repairPaths }: GuardFailure,
  event: ToolEvent,
  cwd: string,
): ToolCallEventResult | undefined {
  if (isRepairCall(event, repairPaths, cwd)) return undefined;
  return {
    block: true,
    reason: formatFailureReason(id, `${description} Tell the user, who runs /reload after the fix.`),
  };
}
