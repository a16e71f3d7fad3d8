import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { getKind } from "../kinds/index.ts";
import type { Workspace } from "../plan/workspace.ts";
import { Runtime } from "../runtime/runtime.ts";
import { limitLines } from "./limit-lines.ts";

const maxListedIds = 6;

/** Returns the guards' decision on a tool call that is not made. `subject` names the call, as in "A write". */
export async function explainCall(
  subject: string,
  call: { toolName: string; input: object },
  workspace: Workspace,
  { showsAll = false, listsPassed = false } = {},
): Promise<string> {
  // A runtime of its own keeps the guards' session state and the session's statistics unchanged.
  const runtime = new Runtime(workspace, () => {});
  const event = { type: "tool_call", toolCallId: "explain", ...call } as ToolCallEvent;
  const ids = { blocks: [] as string[], passes: [] as string[], unknown: [] as string[] };
  const reasons: string[] = [];
  try {
    for (const planned of workspace.plan.capabilities.filter(({ active }) => active)) {
      const prediction = await getKind(planned.capability).predictDecision?.(planned, event, runtime);
      if (prediction) ids[prediction.outcome].push(planned.capability.id);
      if (prediction?.reason) reasons.push(prediction.reason.replace(/^/gm, "  "));
    }
  } finally {
    await runtime.close();
  }
  const formatIds = (label: string, members: string[]): string[] => {
    const shown = limitLines(members, showsAll ? members.length : maxListedIds, (count) => `and ${count} more (--all)`);
    return members.length > 0 ? [`  ${label}: ${shown.join(", ")}`] : [];
  };
  if (ids.blocks.length > 0) return [`${subject} would be blocked:`, ...reasons].join("\n");
  const outcome =
    ids.passes.length > 0 ? "passes the guards that were checked" : "matches no guard that can be checked";
  return [
    `${subject} ${outcome}.`,
    ...formatIds("Checked", listsPassed ? ids.passes : []),
    ...formatIds("Not run, and may block it", ids.unknown),
  ].join("\n");
}
