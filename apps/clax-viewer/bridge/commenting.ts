import type { Pin } from "../shared/viewer-messages.ts";
import { AnchorResolver } from "./anchor-resolver.ts";
import { type AnchorTarget, getClosestElement, getTargetElement } from "./anchors.ts";
import { addViewerListener, postToViewer } from "./messaging.ts";
import { createOverlay, type Overlay } from "./overlay.ts";
import { getSelectedRange, startPicking } from "./picker.ts";

const redrawDelayMs = 250;

/** Starts anchor picking and pin display, which need DOM access that the cross-origin viewer does not have. */
export function startCommenting(): void {
  const overlay = createOverlay();
  showPins(overlay);
  reportSelection();

  let picking: AbortController | undefined;
  addViewerListener("picking", ({ on, areaOnly }) => {
    picking?.abort();
    picking = on ? new AbortController() : undefined;
    if (picking) startPicking(picking.signal, overlay, areaOnly);
  });

  addViewerListener("highlight", ({ anchor }) => {
    const target = anchor && new AnchorResolver().resolveAnchor(anchor);
    overlay.setOutline(target);
    if (target) scrollToTarget(target);
  });
}

function scrollToTarget(target: AnchorTarget): void {
  const { top, bottom } = target.getBoundingClientRect();
  const element = target instanceof Range ? getClosestElement(target.startContainer) : getTargetElement(target);
  if (element.getBoundingClientRect().height < innerHeight) element.scrollIntoView({ block: "nearest" });
  else if (top > innerHeight || bottom < 0) scrollBy(0, top - innerHeight / 4);
}

function showPins(overlay: Overlay): void {
  let pins: Pin[] = [];
  let isRedrawScheduled = false;

  function redrawPins(): void {
    isRedrawScheduled = false;
    const resolver = pins.length > 0 ? new AnchorResolver() : undefined;
    const resolvedPins = pins.map((pin) => ({ ...pin, target: resolver?.resolveAnchor(pin.anchor) }));
    overlay.setMarkers(
      resolvedPins.flatMap(({ target, number, threadId }) =>
        target ? [{ target, number, onClick: () => postToViewer({ type: "pin-pressed", threadId }) }] : [],
      ),
    );
    postToViewer({ type: "detached", threadIds: resolvedPins.filter((pin) => !pin.target).map((pin) => pin.threadId) });
  }

  addViewerListener("pins", (message) => {
    pins = message.pins;
    redrawPins();
  });
  // In a page that renders from data, anchor targets appear only after loading.
  new MutationObserver(() => {
    if (isRedrawScheduled || pins.length === 0) return;
    isRedrawScheduled = true;
    setTimeout(redrawPins, redrawDelayMs);
  }).observe(document.body, { childList: true, characterData: true, subtree: true });
}

function reportSelection(): void {
  const postSelection = (): void => {
    const lastRect = [...(getSelectedRange()?.getClientRects() ?? [])].at(-1);
    postToViewer({ type: "selection", end: lastRect ? { x: lastRect.right, y: lastRect.bottom } : null });
  };
  document.addEventListener("selectionchange", postSelection);
  addEventListener("scroll", () => getSelectedRange() && postSelection(), { capture: true, passive: true });
}
