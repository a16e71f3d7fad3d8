import type { AreaFractions } from "../shared/viewer-messages.ts";
import type { TextIndex } from "./text-index.ts";

/** A rectangle in fractions of an element's box, so that it scales and scrolls with the element. */
export class Area {
  readonly element: Element;
  readonly fractions: AreaFractions;

  constructor(element: Element, fractions: AreaFractions) {
    this.element = element;
    this.fractions = fractions;
  }

  getBoundingClientRect(): DOMRect {
    const { x, y, width, height } = getBox(this.element);
    const { fractions } = this;
    return new DOMRect(x + fractions.x * width, y + fractions.y * height, fractions.w * width, fractions.h * height);
  }

  getClientRects(): DOMRect[] {
    return this.element.checkVisibility() ? [this.getBoundingClientRect()] : [];
  }

  /** Returns the visible words whose center is in the area. */
  getText({ segments }: TextIndex): string {
    const bounds = this.getBoundingClientRect();
    const range = new Range();
    const words: string[] = [];
    for (const { node } of segments) {
      range.selectNodeContents(node);
      const { top, bottom } = range.getBoundingClientRect();
      if (bottom < bounds.top || top > bounds.bottom) continue;
      for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        const { x, y, width, height } = range.getBoundingClientRect();
        if (width > 0 && containsRect(bounds, new DOMRect(x + width / 2, y + height / 2))) words.push(word);
      }
    }
    return words.join(" ");
  }
}

/** Returns the viewport rectangle `rect` as an area of the innermost element that contains it. */
export function createArea(rect: DOMRect): Area {
  const element =
    document
      .elementsFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2)
      .find((candidate) => document.body.contains(candidate) && containsRect(getBox(candidate), rect)) ?? document.body;
  const { x, y, width, height } = getBox(element);
  const clamp = (fraction: number): number => Math.min(1, Math.max(0.000_01, fraction));
  return new Area(element, {
    x: clamp((rect.x - x) / width),
    y: clamp((rect.y - y) / height),
    w: clamp(rect.width / width),
    h: clamp(rect.height / height),
  });
}

/** The body's box is the whole document, which includes its margins and the space below a short page. */
function getBox(element: Element): DOMRect {
  if (element !== document.body) return element.getBoundingClientRect();
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? element;
  return new DOMRect(-scrollX, -scrollY, scrollWidth, scrollHeight);
}

export function containsRect(outer: DOMRect, inner: DOMRect): boolean {
  return (
    outer.left <= inner.left && outer.right >= inner.right && outer.top <= inner.top && outer.bottom >= inner.bottom
  );
}
