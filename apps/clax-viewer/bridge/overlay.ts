import type { AnchorTarget } from "./anchors.ts";

interface Marker {
  target: AnchorTarget;
  number: number;
  onClick: () => void;
}

/** Outlines and markers drawn over a page, in a shadow root that isolates their styles from the page's. */
export interface Overlay {
  host: HTMLElement;
  setOutline: (target: AnchorTarget | null) => void;
  setMarkers: (markers: Marker[]) => void;
}

const markerSize = 24;

const styles = `
  :host { all: initial !important; position: fixed !important; inset: 0 !important;
    z-index: 2147483647 !important; pointer-events: none !important; }
  div > * { position: absolute; box-sizing: border-box; }
  span { border-radius: 3px; background: #6d5ef52b; }
  span.element { outline: 2px solid #6d5ef5; outline-offset: 2px; background: #6d5ef514; }
  button { width: ${markerSize}px; height: ${markerSize}px; padding: 0; border: 2px solid white;
    border-radius: 50% 50% 50% 3px; background: #5546e0; color: white; font: 600 11px/1 system-ui, sans-serif;
    box-shadow: 0 1px 5px #0005; cursor: pointer; pointer-events: auto; }
  :host([inert]) button { opacity: 0.5; }`;

export function createOverlay(): Overlay {
  const host = document.createElement("clax-overlay");
  const outlines = document.createElement("div");
  const buttons = document.createElement("div");
  const style = Object.assign(document.createElement("style"), { textContent: styles });
  host.attachShadow({ mode: "open" }).append(style, outlines, buttons);
  document.documentElement.append(host);

  let outlinedTarget: AnchorTarget | null = null;
  let markerButtons: { target: AnchorTarget; button: HTMLElement }[] = [];

  function drawOverlay(): void {
    outlines.replaceChildren(...(outlinedTarget ? createOutlineBoxes(outlinedTarget) : []));
    positionButtons(markerButtons);
  }

  addEventListener("scroll", drawOverlay, { capture: true, passive: true });
  new ResizeObserver(drawOverlay).observe(document.documentElement);
  addEventListener("resize", drawOverlay);

  return {
    host,
    setOutline(target) {
      outlinedTarget = target;
      drawOverlay();
    },
    setMarkers(markers) {
      markerButtons = markers.map((marker) => ({ target: marker.target, button: createMarkerButton(marker) }));
      buttons.replaceChildren(...markerButtons.map(({ button }) => button));
      drawOverlay();
    },
  };
}

function createMarkerButton({ number, onClick }: Marker): HTMLElement {
  const properties = { textContent: String(number), ariaLabel: `Thread ${number}`, onclick: onClick };
  return Object.assign(document.createElement("button"), properties);
}

function createOutlineBoxes(target: AnchorTarget): HTMLElement[] {
  const isElement = !(target instanceof Range);
  const rects = isElement ? [target.getBoundingClientRect()] : [...target.getClientRects()];
  return rects.map(({ x, y, width, height }) => {
    const box = Object.assign(document.createElement("span"), { className: isElement ? "element" : "" });
    box.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    return box;
  });
}

/** A range has one rectangle for each inline element, so its first line ends at the last one on that line. */
function getFirstLineRect(target: AnchorTarget): DOMRect | undefined {
  const rects = [...target.getClientRects()];
  return rects.findLast(({ top, height }) => top + height / 2 <= (rects[0]?.bottom ?? 0));
}

/** Positions each button at its target's top right corner. Buttons that share a corner are offset to the left. */
function positionButtons(markerButtons: { target: AnchorTarget; button: HTMLElement }[]): void {
  const countByCorner = new Map<string, number>();
  const maxLeft = document.documentElement.clientWidth - markerSize - 2;
  // Reading `scrollY` forces a layout, which would be quadratic between the writes below.
  const minTop = -scrollY;
  const measured = markerButtons.map(({ target, button }) => ({ button, rect: getFirstLineRect(target) }));
  for (const { button, rect } of measured) {
    button.hidden = !rect;
    if (!rect) continue;
    const corner = `${rect.right},${rect.top}`;
    const indexInCorner = countByCorner.get(corner) ?? 0;
    countByCorner.set(corner, indexInCorner + 1);
    button.style.left = `${Math.min(rect.right - 8, maxLeft) - indexInCorner * markerSize}px`;
    button.style.top = `${Math.max(rect.top - markerSize + 8, minTop)}px`;
  }
}
