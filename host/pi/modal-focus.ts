import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";

type CustomParameters = Parameters<ExtensionUIContext["custom"]>;
type Tui = Parameters<CustomParameters[0]>[0];
type Focusable = Parameters<Tui["setFocus"]>[0];
type OverlayHandle = Parameters<NonNullable<NonNullable<CustomParameters[1]>["onHandle"]>>[0];

/**
 * Keeps the keyboard on an overlay. Pi moves the focus whenever one of its own dialogs opens or closes, and would
 * afterwards return it to a dialog that no longer exists.
 */
export class ModalFocus {
  readonly #handle: OverlayHandle;
  #displaced: Focusable | undefined;

  constructor(handle: OverlayHandle) {
    this.#handle = handle;
  }

  reclaim(tui: Tui): void {
    if (this.#handle.isFocused()) return;
    // Neither Pi version's type has an accessor for it.
    this.#displaced = Reflect.get(tui, "focusedComponent");
    this.#handle.focus();
  }

  /** Removes the overlay, and focuses the component that Pi last focused. */
  release(tui: Tui, done: () => void): void {
    this.reclaim(tui);
    // On Pi 0.73, which has no `getBounds`, `done` removes the topmost overlay, which may be another extension's.
    if ("getBounds" in (this.#handle as object)) done();
    else this.#handle.hide();
    if (this.#displaced) tui.setFocus(this.#displaced);
  }
}
