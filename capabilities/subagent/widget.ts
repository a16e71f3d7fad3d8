import { type Context, toPrintable, truncateText } from "@cratis/pi";
import wrapAnsi from "wrap-ansi";
import type { ActiveRun } from "./registry.ts";
import { formatProgress } from "./report.ts";

const widgetKey = "cratis-subagents";

/** A foreground run already has a row in its tool call, so it appears here only when expanded. */
function formatRun({ run, job, isBackground, recentCalls }: ActiveRun, isExpanded: boolean): string[] {
  if (!isExpanded) return isBackground ? [formatProgress(run)] : [];
  const details = [`Task: ${job.task}`, ...recentCalls, ...(run.output ? [run.output] : [])];
  return [formatProgress(run), ...details.map((text) => `  ${text}`)];
}

/** Pi exits if a row is wider than the terminal. */
function fitRow(text: string, width: number): string {
  const row = toPrintable(truncateText(text, width * 2)).replaceAll("\n", " ");
  return wrapAnsi(row, width, { hard: true, trim: false, wordWrap: false }).split("\n")[0] ?? "";
}

/** Returns a function that redraws the rows of `active` above the editor. They expand with Pi's tool output. */
export function createWidget({ pi, sessionSignal }: Context, active: ReadonlyMap<number, ActiveRun>): () => void {
  if (!pi.hasUI) return () => undefined;
  const { ui } = pi;
  function renderRows(width: number): string[] {
    const isExpanded = ui.getToolsExpanded();
    const hint = `ctrl+o to ${isExpanded ? "collapse" : "expand"} · /subagents to steer, stop or open an agent`;
    const rows = [...active.values()].flatMap((each) => formatRun(each, isExpanded));
    return [...rows.map((row) => fitRow(row, width)), ui.theme.fg("muted", fitRow(hint, width))];
  }
  return () => {
    if (sessionSignal.aborted) return;
    ui.setWidget(widgetKey, active.size > 0 ? () => ({ render: renderRows, invalidate() {} }) : undefined);
  };
}
