import { domToCanvas } from "modern-screenshot";
import { decodePngDataUrl } from "../shared/png.ts";
import { type AnchorTarget, getClosestElement, getTargetElement } from "./anchors.ts";
import { Area } from "./area.ts";
import { getPageBackgroundElement, renderBackdrop } from "./backdrop.ts";

const maxSidePixels = 1600;
/** A taller target is cropped, because scaling it down would make its text unreadable. */
const maxCropHeight = 1200;
const contextPixels = { horizontal: 120, vertical: 12 };
/** Rendering clones every element with its styles, which would freeze a very large page. */
const maxElementCount = 2000;

/** Returns a PNG of `target` over its background, or null if it cannot be rendered. */
export async function captureClip(target: AnchorTarget): Promise<Blob | null> {
  const elements = [getTargetElement(target)];
  if (target instanceof Range) elements.push(getClosestElement(target.startContainer));
  const block = elements.map(getBlock).find((element) => element.querySelectorAll("*").length <= maxElementCount);
  if (!block) return null;

  const isWholeTarget = target === block || target instanceof Area;
  const highlightRects = isWholeTarget ? [] : [...target.getClientRects()];
  const crop = target.getBoundingClientRect();
  if (!isWholeTarget) addContext(crop, block.getBoundingClientRect());
  if (crop.height > maxCropHeight) {
    crop.y = Math.min(Math.max(crop.y, 0), crop.bottom - maxCropHeight);
    crop.height = maxCropHeight;
  }
  const scale = Math.min(2, maxSidePixels / Math.max(crop.width, crop.height));
  const [canvas, content] = await Promise.all([renderBackdrop(block, crop, scale), renderBlock(block, crop, scale)]);

  const context = canvas.getContext("2d");
  if (!context) return null;
  context.drawImage(content, 0, 0);
  context.fillStyle = "#6d5ef544";
  context.scale(scale, scale);
  for (const { x, y, width, height } of highlightRects) context.rect(x - crop.x, y - crop.y, width, height);
  context.fill();
  // Avoids `toBlob`, which waits for idle time: in a frame, Chromium's timeout for that is nearly seven seconds.
  return decodePngDataUrl(canvas.toDataURL());
}

function addContext(crop: DOMRect, bounds: DOMRect): void {
  const { horizontal, vertical } = contextPixels;
  const left = Math.max(crop.left - horizontal, Math.min(crop.left, bounds.left) - vertical);
  const right = Math.min(crop.right + horizontal, Math.max(crop.right, bounds.right) + vertical);
  Object.assign(crop, { x: left, y: crop.y - vertical, width: right - left, height: crop.height + 2 * vertical });
}

function renderBlock(block: Element, crop: DOMRect, scale: number): Promise<HTMLCanvasElement> {
  const bounds = block.getBoundingClientRect();
  const { display, position, float } = getComputedStyle(block);
  const isFormattingRoot =
    /absolute|fixed/.test(position) ||
    float !== "none" ||
    /flex|grid/.test(getComputedStyle(block.parentElement ?? block).display);
  // A first child's margin may collapse through the clone and shift it. A larger margin makes that shift a constant.
  const marginTop = /^(block|list-item)$/.test(display) ? 1000 : 0;
  return domToCanvas(block, {
    scale,
    width: crop.width,
    height: crop.height,
    style: {
      boxSizing: "border-box",
      width: `${bounds.width}px`,
      height: `${bounds.height}px`,
      maxWidth: "none",
      margin: `${marginTop}px 0 0`,
      position: "relative",
      inset: "0",
      verticalAlign: display === "table-cell" ? getComputedStyle(block).verticalAlign : "top",
      transform: `translate(${bounds.x - crop.x}px, ${bounds.y - crop.y - marginTop}px)`,
      ...(display === "inline" && { display: "block" }),
      ...(display === "block" && isFormattingRoot && { display: "flow-root" }),
      ...(block === getPageBackgroundElement() && { background: "none" }),
    },
    timeout: 3000,
  });
}

/** Inline content needs its containing block for layout, and an SVG element alone would lose the page's styles. */
function getBlock(start: Element): Element {
  for (
    let element: Element | null = start;
    element && document.body.contains(element);
    element = element.parentElement
  ) {
    const needsParent = /^(inline|contents|table-(row|.*group))$/.test(getComputedStyle(element).display);
    if (element.matches("img, canvas, video") || !(needsParent || element instanceof SVGElement)) return element;
  }
  return document.body;
}
