import { formatStateMarker, formatTable } from "../base/format.ts";
import { messageOf } from "../base/problems.ts";
import { getKind } from "../kinds/index.ts";
import type { FileExplanation } from "../kinds/kind.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";
import { touchedFiles } from "../shell/tool-calls.ts";
import { explainCall } from "./explain-call.ts";

type Row = FileExplanation & PlannedCapability;

const maxMatchingRows = 24;
const maxMismatchingRows = 8;

async function explainCapability(planned: PlannedCapability, files: string[], { config }: Workspace): Promise<Row[]> {
  const { capability } = planned;
  const kind = getKind(capability);
  try {
    const text = kind.describeFileEffect?.(capability, files);
    const explanation = text ? { applies: true, text } : await kind.explainFile?.(capability, files, config);
    return explanation ? [{ ...planned, ...explanation }] : [];
  } catch (error) {
    return [{ ...planned, applies: false, isNearMiss: true, text: messageOf(error) }];
  }
}

/** Ranks a probable mistake first, then active capabilities, each in the order own, downloaded, packaged. */
function rankRow({ isNearMiss, active, capability, plugin }: Row): number {
  const distance = capability.origin === "packaged" ? 2 : plugin.pinnedId ? 1 : 0;
  // Many inactive skills match a common extension, and would displace the inactive hooks and path rules.
  const state = active ? 0 : getKind(capability).explainFile ? 1 : 2;
  return (isNearMiss ? 0 : 9) + state * 3 + distance;
}

function formatSection(title: string, rows: Row[], maxCount: number): string {
  if (rows.length === 0) return "";
  const cells = rows
    .toSorted((a, b) => rankRow(a) - rankRow(b))
    .map(({ capability, active, reason, applies, text }) => [
      `${formatStateMarker(active)} ${capability.id}`,
      capability.kind,
      active ? text : applies ? `off: ${reason}` : `${text}; off: ${reason}`,
    ]);
  const omitted = cells.length > maxCount ? [`… and ${cells.length - maxCount} more; --all lists them.`] : [];
  return [title, formatTable(cells.slice(0, maxCount)), ...omitted].join("\n");
}

/** Lists what applies to `path`, what does not and why, and the guards' decisions on reading and writing it. */
export async function explainFile(path: string, workspace: Workspace, showsAll: boolean): Promise<string> {
  const decisions = [
    await explainCall("A read", { toolName: "read", input: { path } }, workspace, { showsAll }),
    await explainCall("A write", { toolName: "write", input: { path, content: "" } }, workspace, { showsAll }),
  ].join("\n");
  const files = await touchedFiles({ toolName: "read", input: { path } }, workspace.config);
  if (files.length === 0) return `${path} is outside the project, so no path guidance applies to it.\n\n${decisions}`;
  const explanations = workspace.plan.capabilities.map((planned) => explainCapability(planned, files, workspace));
  const rows = (await Promise.all(explanations)).flat();
  const matching = rows.filter(({ applies }) => applies);
  const mismatching = rows.filter(({ applies }) => !applies);
  return [
    formatSection(`What applies to ${files[0]}:`, matching, showsAll ? rows.length : maxMatchingRows),
    formatSection("What does not match:", mismatching, showsAll ? rows.length : maxMismatchingRows),
    decisions,
  ]
    .filter(Boolean)
    .join("\n\n");
}
