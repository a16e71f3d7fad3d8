import { domToCanvas } from "modern-screenshot";

/** Larger than any clip, so that the page's background covers the clip even where the root element does not. */
const canvasMarginPixels = 3000;

function hasBackground(element: Element): boolean {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
}

/** Returns the element whose background the browser paints over the whole viewport. */
export function getPageBackgroundElement(): Element {
  return hasBackground(document.documentElement) ? document.documentElement : document.body;
}

/** Renders the colors, gradients and images behind `block`, within the viewport rectangle `crop`. */
export async function renderBackdrop(block: Element, crop: DOMRect, scale: number): Promise<HTMLCanvasElement> {
  const backdrop = document.createElement("clax-backdrop");
  // `Canvas` is white, unless the page uses a dark color scheme.
  backdrop.style.cssText = `all: initial; position: fixed; left: -99999px; top: 0; overflow: hidden;
    width: ${crop.width}px; height: ${crop.height}px; color-scheme: inherit; background: Canvas`;
  const pageBackground = getPageBackgroundElement();
  const elements = listElementsBehind(block, crop).filter((element) => element !== pageBackground);
  backdrop.append(...[pageBackground, ...elements.toReversed()].map((element) => createLayer(element, crop)));
  document.documentElement.append(backdrop);
  try {
    return await domToCanvas(backdrop, {
      scale,
      style: { position: "relative", inset: "0" },
      font: false,
      timeout: 2000,
    });
  } finally {
    backdrop.remove();
  }
}

/** Lists them from front to back. Hit testing also finds positioned siblings, but only within the viewport. */
function listElementsBehind(block: Element, crop: DOMRect): Element[] {
  const stack = document.elementsFromPoint(crop.x + crop.width / 2, crop.y + crop.height / 2);
  if (stack.includes(block)) return stack.slice(stack.indexOf(block) + 1);
  const ancestors: Element[] = [];
  for (let element = block.parentElement; element; element = element.parentElement) ancestors.push(element);
  return ancestors;
}

function createLayer(element: Element, crop: DOMRect): HTMLElement {
  const style = getComputedStyle(element);
  const isPageBackground = element === getPageBackgroundElement();
  const { x, y, width, height } =
    style.backgroundAttachment === "fixed" && isPageBackground
      ? new DOMRect(0, 0, innerWidth, innerHeight)
      : (isPageBackground ? document.documentElement : element).getBoundingClientRect();
  // A background repeats under a transparent border, as the page's does outside the root element.
  const border = isPageBackground ? canvasMarginPixels : 0;
  const layer = document.createElement("clax-layer");
  layer.style.cssText = `all: initial; position: absolute; border: ${border}px solid transparent;
    left: ${x - crop.x - border}px; top: ${y - crop.y - border}px; width: ${width}px; height: ${height}px`;
  for (const property of ["color", "image", "position", "size", "repeat"].map((name) => `background-${name}`))
    layer.style.setProperty(property, style.getPropertyValue(property));
  if (!isPageBackground) Object.assign(layer.style, { borderRadius: style.borderRadius, opacity: style.opacity });
  if (element instanceof HTMLImageElement)
    layer.style.background = `url(${JSON.stringify(element.currentSrc)}) center / cover`;
  return layer;
}
