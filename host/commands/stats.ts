import { parseArgs } from "node:util";
import { formatCount } from "../base/format.ts";
import { getKind } from "../kinds/index.ts";
import { toolboxName } from "../plan/toolbox-declaration.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type Counters, createCounters } from "../runtime/statistics.ts";
import type { HostCommand } from "./environment.ts";
import { limitLines } from "./limit-lines.ts";

/** `requestChars` is what the capability has added to all requests so far, in the system prompt and the tool list. */
type Row = Counters & { id: string; requestChars: number };

const maxRows = 20;

function collectRows({ statistics, workspace: { plan } }: Runtime): Row[] {
  const { byCapability, byTool, requestCount } = statistics;
  const rows = plan.capabilities
    .filter(({ active }) => active)
    .map(({ capability, contextChars }): Row => {
      const { id } = capability;
      const row = { id, ...createCounters(), ...byCapability.get(id), requestChars: contextChars * requestCount };
      for (const [toolName, counters] of byTool) {
        if (!getKind(capability).ownsTool?.(capability, toolName)) continue;
        for (const key of Object.keys(counters) as (keyof Counters)[]) row[key] += counters[key];
      }
      // A later guard may have shortened the text of which the hook has credited parts to other capabilities.
      return { ...row, chars: Math.max(0, row.chars) };
    });
  const searches = byTool.get(toolboxName);
  return [...rows, ...(searches ? [{ id: toolboxName, ...searches, requestChars: 0 }] : [])].toSorted(
    (a, b) => b.failures - a.failures || b.blocks - a.blocks || b.chars - a.chars || b.timeMs - a.timeMs,
  );
}

const formatRow = (cells: (string | number)[], id: string): string =>
  `${cells.map((cell, column) => String(cell).padStart(column === 0 ? 5 : 8)).join("")}  ${id}`;

export const runStats: HostCommand = async (args, { activation }) => {
  const { values } = parseArgs({ args, options: { json: { type: "boolean" }, all: { type: "boolean" } } });
  if (!activation) throw new Error("Statistics belong to a running session. In Pi, run: /cratis stats");
  const { runtime } = activation;
  const { requestCount } = runtime.statistics;
  const capabilities = collectRows(runtime);
  if (values.json) return { text: JSON.stringify({ requestCount, capabilities }, null, 2) };
  const lines = capabilities
    .filter(({ calls }) => values.all || calls > 0)
    .map(({ id, calls, blocks, failures, timeMs, chars, requestChars }) =>
      formatRow([calls, blocks, failures, Math.round(timeMs), chars, ...(values.all ? [requestChars] : [])], id),
    );
  const header = formatRow(
    ["Calls", "Blocks", "Failed", "ms", "Chars", ...(values.all ? ["Prompt"] : [])],
    "Capability",
  );
  const table = limitLines(lines, values.all ? lines.length : maxRows, (count) => `… and ${count} more.`);
  const { contextChars } = runtime.workspace.plan;
  return {
    text: [
      ...(lines.length > 0 ? [header, ...table] : ["No capability has been called in this session."]),
      "",
      `Prompt and tool list: ${contextChars} characters in each of ${formatCount(requestCount, "request")}.`,
      ...(values.all ? [] : ["For each capability's share, run: /cratis stats --all"]),
    ].join("\n"),
  };
};
