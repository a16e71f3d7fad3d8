import { stripVTControlCharacters } from "node:util";
import { truncateText } from "./truncate.ts";

/** Removes control characters from `text`, so that a tool or a repository cannot redraw the terminal. */
export const toPrintable = (text: string): string =>
  stripVTControlCharacters(text)
    .replaceAll("\t", "  ")
    .replace(/[^\n\P{Cc}]/gu, "");

/** Returns `text` on one line of at most `maxLength` characters. */
export function toSingleLine(text: string, maxLength: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= maxLength ? line : `${truncateText(line, maxLength - 1)}…`;
}

export const formatCount = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const formatStateMarker = (active: boolean): string => (active ? "●" : "○");

/** Pads every column but the last to its widest cell. */
export function formatTable(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_cell, column) =>
    rows.reduce((maxWidth, row) => Math.max(maxWidth, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Joins `words` for display. Quotes each that is not plain ASCII, so that the boundaries between them are visible. */
export const formatCommandLine = (words: string[]): string =>
  words.map((word) => (/^[!#-~]+$/.test(word) ? word : JSON.stringify(word))).join(" ");
