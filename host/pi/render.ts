import wrapAnsi from "wrap-ansi";
import { toPrintable } from "../base/format.ts";
import { ignoreErrors } from "../base/problems.ts";
import { truncateText } from "../base/truncate.ts";
import type { Renderers } from "./terminal.ts";
import { getResultText, type ToolResult } from "./tool.ts";

const maxResultRows = 6;
/** Progress may have a row for each of several jobs. */
const maxProgressRows = 12;

export const wrapText = (text: string, width: number, wordWrap = true): string[] =>
  wrapAnsi(text, width, { hard: true, trim: false, wordWrap }).split("\n");

/** Returns a prefix of `text` that fills more than `rows` rows, allowing for ANSI codes, to bound the render time. */
const getVisiblePrefix = (text: string, rows: number, width: number): string =>
  truncateText(text, (rows + 1) * (width + 40));

/** Creates a Pi `Component`. Pi calls `render` on every frame, so the rows are cached. */
function createComponent(renderRows: (width: number) => string[]): {
  render(width: number): string[];
  invalidate(): void;
} {
  let cached: { width: number; rows: string[] } | undefined;
  return {
    render(width) {
      if (cached?.width !== width) cached = { width, rows: renderRows(width) };
      return cached.rows;
    },
    invalidate() {
      cached = undefined;
    },
  };
}

export function renderSingleRow(text: string, width: number): string[] {
  const [first = "", ...rest] = wrapText(getVisiblePrefix(text, 1, width), width - 1, false);
  return [rest.length > 0 ? `${first}…` : first];
}

function renderFirstRows(text: string, maxRows: number, width: number, expandHint: string): string[] {
  const rows = wrapText(getVisiblePrefix(text, maxRows, width), width);
  return rows.length > maxRows ? [...rows.slice(0, maxRows), ...wrapText(expandHint, width)] : rows;
}

const summarizeFields = (fields: unknown): string =>
  Object.entries(fields ?? {})
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
    .join(" ");

/** Converts an indented JSON object to `key=value` pairs, so that brackets do not use up the rows. */
const condenseJson = (text: string): string =>
  (text.startsWith("{\n") && ignoreErrors(() => summarizeFields(JSON.parse(text)))) || text;

const summarizeResult = ({ content }: Pick<ToolResult, "content">): string =>
  content.flatMap((part) => (part.type === "text" ? condenseJson(part.text) : [])).join("\n");

/** Renders a call in one row and a result in a few rows, until the user expands them. */
export const createRenderers: Renderers = (name) => ({
  renderCall(args, theme, { expanded }) {
    const text = `${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("muted", toPrintable(summarizeFields(args)))}`;
    return createComponent((width) => (expanded ? wrapText(text, width) : renderSingleRow(text, width)));
  },
  renderResult(result, { expanded, isPartial }, theme, { isError }) {
    const text = theme.fg(
      isError ? "error" : "toolOutput",
      toPrintable(expanded ? getResultText(result) : summarizeResult(result)),
    );
    const expandHint = theme.fg("muted", "… (ctrl+o to expand)");
    const maxRows = isPartial ? maxProgressRows : maxResultRows;
    return createComponent((width) =>
      expanded ? wrapText(text, width) : renderFirstRows(text, maxRows, width, expandHint),
    );
  },
});
