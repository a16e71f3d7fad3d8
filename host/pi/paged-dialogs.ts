// Pi's dialogs do not scroll their text, and widgets take their rows. Enter still answers when rows are hidden.
import type { ExtensionContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import type { DialogOptions, DialogState } from "./overlay-dialog.ts";
import { isTerminal } from "./terminal.ts";

export type { DialogState };
export type DialogContext = Pick<ExtensionContext, "ui" | "hasUI">;

/** The title that fits above Pi's input in a terminal of 24 rows, with room left for widgets. */
const maxInputTitleRows = 5;

export const createDialogState = (): DialogState => ({ query: "", index: 0, pageNumber: 1 });

/** A dialog keeps the keyboard until it closes, so the next one waits. A reload discards both dialog and `ui`. */
const lastDialogs = new WeakMap<DialogContext["ui"], Promise<unknown>>();

const hasScreen = (ctx: DialogContext): boolean => isTerminal(ctx) && process.stdout.rows > 0;

/** Like `ui.select`, with pages and a scrolling list in a terminal. `timeout` applies to each page. */
export async function selectInPages(
  ctx: DialogContext,
  title: string,
  labels: string[],
  { state = createDialogState(), kind = "question", ...options }: Partial<DialogOptions> = {},
): Promise<string | undefined> {
  if (!hasScreen(ctx)) return ctx.ui.select(title, labels, options);
  const { showOverlayDialog } = await import("./overlay-dialog.ts");
  const { ui } = ctx;
  const showDialog = (): Promise<string | undefined> =>
    showOverlayDialog(ui, title, labels, { ...options, state, kind });
  const result = Promise.resolve(lastDialogs.get(ui)).then(showDialog, showDialog);
  lastDialogs.set(ui, result);
  return result;
}

/** Like `ui.confirm`, with pages for a text that does not fit in the terminal. `timeout` applies to each page. */
export async function confirmInPages(
  ctx: DialogContext,
  title: string,
  message: string,
  options?: ExtensionUIDialogOptions,
): Promise<boolean> {
  if (!hasScreen(ctx)) return ctx.ui.confirm(title, message, options);
  return (
    (await selectInPages(ctx, `${title}\n${message}`, ["Yes", "No"], { ...options, kind: "permission" })) === "Yes"
  );
}

/** Like `ui.input`. In a terminal, a long `title` is shown first, and the input then has `shortTitle`. */
export async function readTextInPages(
  ctx: DialogContext,
  title: string,
  shortTitle: string,
  options?: ExtensionUIDialogOptions,
): Promise<string | undefined> {
  const { wrapText } = await import("./render.ts");
  if (!hasScreen(ctx) || wrapText(title, process.stdout.columns - 2).length <= maxInputTitleRows)
    return ctx.ui.input(title, undefined, options);
  return (await selectInPages(ctx, title, ["Answer"], options)) && ctx.ui.input(shortTitle, undefined, options);
}
