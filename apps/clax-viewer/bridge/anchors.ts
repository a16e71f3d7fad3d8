import { finder } from "@medv/finder";
import type { PickedAnchor } from "../shared/page-messages.ts";
import { anchorLimits } from "../shared/viewer-messages.ts";
import { Area } from "./area.ts";
import { countSiblings, formatFingerprint, groupByContent, hashContent } from "./fingerprint.ts";
import { collapseWhitespace, type Span, TextIndex } from "./text-index.ts";

export type AnchorTarget = Element | Range | Area;

const elementQuoteLength = 200;
/** A longer context would make an anchor depend on edits that are further away. */
const contextLength = 32;

export function getTargetElement(target: AnchorTarget): Element {
  if (target instanceof Element) return target;
  return target instanceof Area ? target.element : getClosestElement(target.commonAncestorContainer);
}

export function getClosestElement(node: Node): Element {
  return node instanceof Element ? node : (node.parentElement ?? document.body);
}

export function getElementQuote(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: a quote is the visible text, without hidden elements and scripts.
  const text = element instanceof HTMLElement ? element.innerText : element.textContent;
  return collapseWhitespace(text).slice(0, elementQuoteLength);
}

/** Returns the anchor, and `target` reduced to the text that the anchor quotes. */
export function createAnchor(target: AnchorTarget): { anchor: PickedAnchor; target: AnchorTarget } {
  const index = new TextIndex();
  const span = target instanceof Range && index.findRangeSpan(target);
  if (span) return { anchor: createRangeAnchor(span, index), target: index.createRange(span) };

  const element = getTargetElement(target);
  const contentHash = hashContent(element, index);
  const matchCount = groupByContent(element.localName, index).get(contentHash)?.length ?? 1;
  const location = describeLocation(element, index.getElementSpan(element), index, { matchCount, contentHash });
  if (!(target instanceof Area))
    return { anchor: { kind: "element", quote: getElementQuote(element) || null, ...location }, target: element };
  const quote = target.getText(index).slice(0, anchorLimits.quote) || null;
  return { anchor: { kind: "area", quote, area: target.fractions, ...location }, target };
}

function createRangeAnchor({ start, end }: Span, index: TextIndex): PickedAnchor {
  const quote = index.text.slice(start, Math.min(end, start + anchorLimits.quote)).trimEnd();
  const span = { start, end: start + quote.length };
  const range = index.createRange(span);
  const ancestor = getTargetElement(range);
  // The common ancestor of two paragraphs may be the whole page, so the selector names the first one.
  const element = range.startContainer.parentElement?.closest("p, li, td, th, h1, h2, h3, h4, h5, h6, pre, div");
  const content = { matchCount: index.findOccurrences(quote).length, contentHash: "0" };
  return {
    kind: "range",
    quote,
    ...describeLocation(element && ancestor.contains(element) ? element : ancestor, span, index, content),
  };
}

function describeLocation(
  element: Element,
  span: Span,
  index: TextIndex,
  content: { matchCount: number; contentHash: string },
): Pick<PickedAnchor, "selector" | "prefix" | "suffix" | "html_hash"> {
  const fingerprint = formatFingerprint({ ...content, siblingCount: countSiblings(element), tag: element.localName });
  return {
    selector: finder(element, { root: document.documentElement, timeoutMs: 200 }),
    ...getContext(span, index),
    html_hash: fingerprint.slice(0, anchorLimits.fingerprint),
  };
}

export function getContext({ start, end }: Span, { text }: TextIndex): { prefix: string; suffix: string } {
  return {
    prefix: text.slice(Math.max(0, start - contextLength), start),
    suffix: text.slice(end, end + contextLength),
  };
}
