import { type AnchorTarget, createAnchor } from "./anchors.ts";
import { type Area, containsRect, createArea } from "./area.ts";
import { captureClip } from "./clip.ts";
import { postToViewer } from "./messaging.ts";
import type { Overlay } from "./overlay.ts";

/** A shorter drag is a click. */
const minAreaPixels = 8;

export function getSelectedRange(): Range | undefined {
  const selection = getSelection();
  return selection?.toString().trim() ? selection.getRangeAt(0).cloneRange() : undefined;
}

/**
 * Lets the user pick an element, text or an area, and intercepts the page's input until `signal` aborts.
 */
export function startPicking(signal: AbortSignal, overlay: Overlay, areaOnly: boolean): void {
  const selected = getSelectedRange();
  if (selected && !areaOnly) return void pickTarget(selected);

  let candidate: Element | undefined;
  let dragStart: PointerEvent | undefined;
  let area: Area | undefined;
  const setCandidate = (element: Element | undefined): void => {
    candidate = element ?? candidate;
    overlay.setOutline(candidate ?? null);
  };
  const interceptEvent = <Type extends keyof WindowEventMap>(
    type: Type,
    onEvent?: (event: WindowEventMap[Type]) => void,
  ): void => {
    const listener = (event: WindowEventMap[Type]): void => {
      event.stopImmediatePropagation();
      onEvent?.(event);
    };
    addEventListener(type, listener, { capture: true, signal });
  };

  for (const type of ["mouseup", "keyup"] as const) interceptEvent(type);
  interceptEvent("pointerdown", (event) => {
    area = undefined;
    const startsArea = areaOnly || event.shiftKey || (event.pointerType === "mouse" && !isOverText(event));
    dragStart = startsArea ? event : undefined;
  });
  // Prevents text selection and image dragging during an area drag.
  interceptEvent("mousedown", (event) => dragStart && event.preventDefault());
  interceptEvent("pointermove", (event) => {
    if (!event.buttons) return void (event.target instanceof Element && !areaOnly && setCandidate(event.target));
    area = dragStart && findDraggedArea(dragStart, event);
    overlay.setOutline(area ?? null);
  });
  interceptEvent("pointerup", () => area && pickTarget(area));
  interceptEvent("click", (event) => {
    event.preventDefault();
    if (event.target instanceof Element && !area && !areaOnly) void pickTarget(getSelectedRange() ?? event.target);
  });
  interceptEvent("keydown", (event) => {
    if (event.key === "Escape") return postToViewer({ type: "cancelled" });
    if (event.key !== "Enter" && !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    if (event.key === "Enter") return void (candidate && pickTarget(candidate));
    setCandidate(findNextCandidate(candidate, event.key));
    candidate?.scrollIntoView({ block: "nearest" });
  });

  const cursor = new CSSStyleSheet();
  cursor.replaceSync(`* { cursor: crosshair !important; ${areaOnly ? "touch-action: none !important" : ""} }`);
  document.adoptedStyleSheets.push(cursor);
  // A pin must not intercept a click or a drag on the content under it.
  overlay.host.inert = true;
  signal.addEventListener("abort", () => {
    overlay.host.inert = false;
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== cursor);
    overlay.setOutline(null);
  });
}

function isOverText({ target, x, y }: PointerEvent): boolean {
  const point = new DOMRect(x, y);
  const range = new Range();
  return [...(target instanceof Element ? target.childNodes : [])].some((node) => {
    if (!(node instanceof Text)) return false;
    range.selectNodeContents(node);
    // A selection usually starts slightly outside the text.
    return [...range.getClientRects()].some((rect) =>
      containsRect(new DOMRect(rect.x - 12, rect.y - 2, rect.width + 24, rect.height + 4), point),
    );
  });
}

function findDraggedArea(start: PointerEvent, end: PointerEvent): Area | undefined {
  const [width, height] = [Math.abs(end.x - start.x), Math.abs(end.y - start.y)];
  if (Math.min(width, height) < minAreaPixels) return undefined;
  return createArea(new DOMRect(Math.min(start.x, end.x), Math.min(start.y, end.y), width, height));
}

async function pickTarget(pickedTarget: AnchorTarget): Promise<void> {
  const { anchor, target } = createAnchor(pickedTarget);
  getSelection()?.removeAllRanges();
  postToViewer({ type: "picked", anchor });
  postToViewer({ type: "clip", png: await captureClip(target).catch(() => null) });
}

/** Up and Down move between elements with their own content, Left moves to the parent, and Right to a descendant. */
function findNextCandidate(current: Element | undefined, key: string): Element | undefined {
  const candidates = [...document.body.querySelectorAll("*")].filter(hasOwnContent);
  if (!current) return candidates.find((element) => element.getBoundingClientRect().top >= 0) ?? document.body;
  const hasPosition = (position: number) => (element: Element) =>
    (current.compareDocumentPosition(element) & position) !== 0;
  if (key === "ArrowDown") return candidates.find(hasPosition(Node.DOCUMENT_POSITION_FOLLOWING));
  if (key === "ArrowUp") return candidates.findLast(hasPosition(Node.DOCUMENT_POSITION_PRECEDING));
  if (key === "ArrowRight") return candidates.find(hasPosition(Node.DOCUMENT_POSITION_CONTAINED_BY));
  return current === document.body ? current : (current.parentElement ?? undefined);
}

function hasOwnContent(element: Element): boolean {
  const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const isMedia = element.matches("img, svg, canvas, video, input, select, textarea, button");
  return (hasText || isMedia) && element.checkVisibility();
}
