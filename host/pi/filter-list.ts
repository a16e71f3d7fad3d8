import { stripVTControlCharacters } from "node:util";
import type { KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { toPrintable } from "../base/format.ts";
import { renderSingleRow, wrapText } from "./render.ts";

/** A longer list scrolls, and typing filters it. */
const maxRowCount = 10;
/** A list gives up rows for the text above it, down to this number. */
const minRowCount = 4;

export interface ListState {
  query: string;
  /** The cursor's index in the matching labels, or -1 for no cursor. */
  index: number;
}

/** Returns the text that a key or a paste types. Under the Kitty keyboard protocol, a key is `CSI code;modifiers u`. */
export function decodeTypedText(data: string): string {
  const sequence = data.startsWith("\u001b") ? data.slice(1) : "";
  const [, code, shiftedCode, modifiers = "1"] =
    /^\[(\d+)(?::(\d*))?(?::\d+)?(?:;(\d+)(?::\d+)?)?u$/.exec(sequence) ?? [];
  // The modifiers are a bit mask plus one. Only Shift (1), Caps Lock (64) and Num Lock (128) leave a key printable.
  const isPrintableKey = code && ((Number(modifiers) - 1) & 0b111110) === 0;
  if (isPrintableKey) return String.fromCodePoint(Number(shiftedCode || code)).replace(/\p{C}/gu, "");
  return sequence && !sequence.startsWith("[200~") ? "" : stripVTControlCharacters(data).replace(/\p{C}/gu, "");
}

const formatLabel = (label: string): string => toPrintable(label).replaceAll("\n", " ");

/** The choices of a terminal dialog. */
export class FilterList {
  readonly #labels: string[];
  readonly #state: ListState;
  readonly #hasFilter: boolean;

  constructor(labels: string[], state: ListState) {
    this.#labels = labels;
    this.#state = state;
    this.#hasFilter = labels.length > maxRowCount;
  }

  get selectedLabel(): string | undefined {
    return this.#listMatches()[this.#state.index];
  }

  get hint(): string {
    return `↑↓ move${this.#hasFilter ? ` · type to filter (${this.#listMatches().length} of ${this.#labels.length})` : ""}`;
  }

  #listMatches(): string[] {
    const words = this.#state.query.toLowerCase().split(" ");
    return this.#labels.filter((label) => words.every((word) => label.toLowerCase().includes(word)));
  }

  /** The number of rows does not depend on the cursor or the filter, so that the text above stays in place. */
  render(width: number, freeRowCount: number, theme: Theme): string[] {
    const { query, index } = this.#state;
    const wrapLabel = (label: string): string[] => wrapText(formatLabel(label), width - 3);
    const filterRows = this.#hasFilter ? [`Filter: ${query}`] : [];
    const rowCount = Math.min(
      this.#labels.slice(0, maxRowCount).flatMap(wrapLabel).length,
      Math.max(minRowCount, Math.min(maxRowCount, freeRowCount - filterRows.length)),
    );
    // Only the label at the cursor is wrapped. The others are cut to one row.
    const rowsByLabel = this.#listMatches().map((label, labelIndex) =>
      labelIndex === index
        ? wrapLabel(label).map((row, rowIndex) => theme.fg("accent", `${rowIndex === 0 ? "→" : " "} ${row}`))
        : [`  ${formatLabel(label)}`],
    );
    const rows = rowsByLabel.flat();
    const rowsAboveCursor = Math.max(0, rowCount - (rowsByLabel[index]?.length ?? 0)) >> 1;
    const start = Math.max(0, Math.min(index - rowsAboveCursor, rows.length - rowCount));
    const visibleRows = Array.from({ length: rowCount }, (_, offset) => rows[start + offset] ?? "");
    return [...filterRows, ...visibleRows].flatMap((row) => renderSingleRow(row, width));
  }

  handleInput(data: string, keybindings: KeybindingsManager): void {
    const state = this.#state;
    const isKey = (name: Parameters<typeof keybindings.matches>[1]): boolean => keybindings.matches(data, name);
    const moveCursor = (offset: number): void => {
      state.index = Math.max(0, Math.min(state.index + offset, this.#listMatches().length - 1));
    };
    const setQuery = (query: string): void => {
      if (query === state.query) return;
      // Without a filter, the text was meant for the editor, and so is the Enter that follows it.
      Object.assign(state, this.#hasFilter ? { query, index: 0 } : { index: -1 });
    };
    if (isKey("tui.select.up")) moveCursor(-1);
    else if (isKey("tui.select.down")) moveCursor(1);
    else if (isKey("tui.select.pageUp")) moveCursor(-maxRowCount);
    else if (isKey("tui.select.pageDown")) moveCursor(maxRowCount);
    else if (isKey("tui.editor.deleteCharBackward")) setQuery(state.query.replace(/.$/u, ""));
    else setQuery(state.query + decodeTypedText(data));
  }
}
