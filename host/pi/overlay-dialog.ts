import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import { toPrintable, toSingleLine } from "../base/format.ts";
import { FilterList, type ListState } from "./filter-list.ts";
import { ModalFocus } from "./modal-focus.ts";
import { renderSingleRow, wrapText } from "./render.ts";

/** A caller keeps this to open the dialog again as the user left it. */
export interface DialogState extends ListState {
  pageNumber: number;
  /** The text from the start of the current page. It is wrapped for each frame, so a resize skips no row. */
  remainingText?: string;
}

export interface DialogOptions extends ExtensionUIDialogOptions {
  state: DialogState;
  /** What Pi 1.x reports to the terminal as the reason for waiting. */
  kind: "question" | "permission";
}

/** Two borders, the empty row below the text, and the key hints. */
const frameRowCount = 4;
const minColumnCount = 20;

/** Spreads `rowCount` rows evenly over the fewest pages. Returns their number, and the size of the first. */
function paginateRows(rowCount: number, capacity: number, lastCapacity: number): { pageCount: number; size: number } {
  if (rowCount <= lastCapacity) return { pageCount: 1, size: rowCount };
  const pageCount = 1 + Math.ceil((rowCount - lastCapacity) / capacity);
  return { pageCount, size: Math.ceil(Math.max(rowCount / pageCount, (rowCount - lastCapacity) / (pageCount - 1))) };
}

/**
 * Shows `text` in pages, and `labels` on the last page. Pi draws an overlay last, so no widget can hide a row.
 * Resolves to the selected label, or to `undefined` on Escape, abort or timeout.
 */
export function showOverlayDialog(
  ui: ExtensionUIContext,
  text: string,
  labels: string[],
  { state, kind, signal, timeout = 0 }: DialogOptions,
): Promise<string | undefined> {
  if (signal?.aborted) return Promise.resolve(undefined);
  const { promise, resolve, reject } = Promise.withResolvers<string | undefined>();
  const list = new FilterList(labels, state);
  const printableText = toPrintable(text);
  // The user's next Enter may be meant for the draft.
  if (ui.getEditorText()) state.index = -1;
  let focus: ModalFocus | undefined;

  const createComponent: Parameters<typeof ui.custom<void>>[0] = (tui, theme, keybindings, done) => {
    /** The rows after the page on the screen. Undefined until that page is rendered, and Enter does nothing then. */
    let unseenRows: string[] | undefined;
    let wrapped: { width: number; rows: string[] } | undefined;
    let isClosed = false;
    const timer = timeout > 0 ? setTimeout(() => close(), timeout) : undefined;
    const countdown = timer && setInterval(() => tui.requestRender(), 1000);
    let pageStartMs = Date.now();
    const cancel = (): void => close();
    signal?.addEventListener("abort", cancel);

    function settle(label?: string): void {
      isClosed = true;
      clearTimeout(timer);
      clearInterval(countdown);
      signal?.removeEventListener("abort", cancel);
      resolve(label);
    }

    function close(label?: string): void {
      if (isClosed) return;
      settle(label);
      if (focus) focus.release(tui, done);
      else done();
    }

    function turnPage(rows: string[]): void {
      Object.assign(state, { remainingText: rows.join("\n"), pageNumber: state.pageNumber + 1, index: -1 });
      unseenRows = wrapped = undefined;
      timer?.refresh();
      pageStartMs = Date.now();
    }

    function renderPage(width: number): string[] | undefined {
      if (wrapped?.width !== width) wrapped = { width, rows: wrapText(state.remainingText ?? printableText, width) };
      const { rows } = wrapped;
      const capacity = tui.terminal.rows - frameRowCount;
      const listRows = list.render(width, capacity - rows.length, theme);
      if (capacity <= listRows.length) return undefined;
      const { pageCount, size } = paginateRows(rows.length, capacity, capacity - listRows.length);
      unseenRows = rows.slice(size);
      // The last page starts without a cursor, so that one Enter too many selects nothing.
      if (pageCount > 1) state.index = -1;
      const lastPageNumber = state.pageNumber + pageCount - 1;
      const hints = [
        lastPageNumber > 1 && `Page ${state.pageNumber} of ${lastPageNumber}`,
        timer && `${Math.ceil((pageStartMs + timeout - Date.now()) / 1000)}s`,
        pageCount > 1 ? "Enter next page" : `${list.hint} · Enter select`,
        "Escape cancel",
      ];
      const hintRows = renderSingleRow(theme.fg("muted", hints.filter(Boolean).join(" · ")), width);
      return [...rows.slice(0, size), "", ...(pageCount > 1 ? [] : listRows), ...hintRows];
    }

    return {
      render(width: number): string[] {
        unseenRows = undefined;
        // Pi renders after each change of the focus.
        focus?.reclaim(tui);
        const rows = width < minColumnCount ? undefined : renderPage(width - 2);
        if (!rows) return wrapText("Enlarge the terminal to see this dialog.", width);
        const border = theme.fg("border", "─".repeat(width));
        return [border, ...rows.map((row) => ` ${row}`), border];
      },
      handleInput(data: string): void {
        if (keybindings.matches(data, "tui.select.cancel")) close();
        else if (!keybindings.matches(data, "tui.select.confirm")) {
          if (!unseenRows?.length) list.handleInput(data, keybindings);
        } else if (unseenRows?.length) turnPage(unseenRows);
        else if (unseenRows && list.selectedLabel !== undefined) close(list.selectedLabel);
        tui.requestRender();
      },
      invalidate() {},
      dispose: () => settle(),
    };
  };

  ui.custom(createComponent, {
    overlay: true,
    onHandle(handle) {
      focus = new ModalFocus(handle);
    },
    overlayOptions: { anchor: "bottom-left", width: "100%" },
    blocked: { kind, message: toSingleLine(printableText, 80) },
  }).then(() => resolve(undefined), reject);
  return promise;
}
