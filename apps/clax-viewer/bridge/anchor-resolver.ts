import type { PageAnchor } from "../shared/viewer-messages.ts";
import { type AnchorTarget, getContext, getElementQuote } from "./anchors.ts";
import { Area } from "./area.ts";
import { countSiblings, type Fingerprint, groupByContent, parseFingerprint } from "./fingerprint.ts";
import { collapseWhitespace, type Span, TextIndex } from "./text-index.ts";

/**
 * Finds anchors' targets in one state of the document. A selector alone is never evidence: after a deletion, it
 * matches the next sibling. An ambiguous anchor resolves to null.
 */
export class AnchorResolver {
  readonly #index = new TextIndex();
  readonly #groupsByTag = new Map<string, Map<string, Element[]>>();
  #elementsByQuote: Map<string, Element[]> | undefined;

  resolveAnchor(anchor: PageAnchor): AnchorTarget | null {
    const fingerprint = parseFingerprint(anchor.html_hash);
    if (anchor.kind === "range") return this.#findRange(anchor, fingerprint);
    if (!fingerprint && anchor.quote && !anchor.area) return this.#findByQuote(anchor.quote, anchor.selector);
    const element = fingerprint
      ? (this.#findUnchanged(anchor, fingerprint) ?? this.#findEdited(anchor, fingerprint))
      : findBySelector(anchor.selector);
    if (!anchor.area) return element;
    const area = element && new Area(element, anchor.area);
    if (area && (!fingerprint || isSimilarText(anchor.quote ?? "", area.getText(this.#index)))) return area;
    // An edit or another viewport width has moved the area's content, so only its text can identify it.
    return this.#findRange({ kind: "range", quote: anchor.quote });
  }

  #findUnchanged(anchor: PageAnchor, fingerprint: Fingerprint): Element | undefined {
    const groups = this.#groupsByTag.get(fingerprint.tag) ?? groupByContent(fingerprint.tag, this.#index);
    this.#groupsByTag.set(fingerprint.tag, groups);
    return selectMatch(groups.get(fingerprint.contentHash) ?? [], fingerprint.matchCount, {
      hasContext: (element) => this.#hasContext(anchor, this.#index.getElementSpan(element)),
      isSelected: (element) => element === findBySelector(anchor.selector),
    });
  }

  /** An element with other content is the same one if it has the same ID, or if everything around it is unchanged. */
  #findEdited(anchor: PageAnchor, { tag, siblingCount }: Fingerprint): Element | null {
    const selected = findBySelector(anchor.selector);
    if (!selected || /^(body|#[a-z-]+)$/i.test(anchor.selector ?? "")) return selected;
    const hasSamePosition = selected.localName === tag && countSiblings(selected) === siblingCount;
    return hasSamePosition && this.#hasContext(anchor, this.#index.getElementSpan(selected)) ? selected : null;
  }

  #findRange(anchor: PageAnchor, fingerprint?: Fingerprint): Range | null {
    const spans = this.#index.findOccurrences(collapseWhitespace(anchor.quote ?? ""));
    // Without a fingerprint, the number of matches at the time of picking is unknown.
    const span = selectMatch(spans, fingerprint?.matchCount ?? spans.length, {
      hasContext: (candidate) => this.#hasContext(anchor, candidate),
      isSelected: ({ start }) => {
        const selected = findBySelector(anchor.selector);
        const bounds = selected && this.#index.getElementSpan(selected);
        return bounds !== null && start >= bounds.start && start < bounds.end;
      },
    });
    return span ? this.#index.createRange(span) : null;
  }

  /** Resolves an anchor without a fingerprint. Nested elements with the same text count as one match. */
  #findByQuote(quote: string, selector: PageAnchor["selector"]): Element | null {
    this.#elementsByQuote ??= Map.groupBy(document.querySelectorAll("body, body *"), getElementQuote);
    const matches = this.#elementsByQuote.get(quote) ?? [];
    const selected = matches.length > 1 && findBySelector(selector);
    if (selected && matches.includes(selected)) return selected;
    const innermost = matches.at(-1) ?? null;
    return matches.every((element) => element.contains(innermost)) ? innermost : null;
  }

  #hasContext(anchor: PageAnchor, span: Span): boolean {
    const { prefix, suffix } = getContext(span, this.#index);
    const [expectedPrefix, expectedSuffix] = [anchor.prefix, anchor.suffix].map((text) =>
      collapseWhitespace(text ?? ""),
    ) as [string, string];
    if (anchor.html_hash) return prefix.trim() === expectedPrefix && suffix.trim() === expectedSuffix;
    // Without a fingerprint, the stored context may have another length, so only the overlap is compared.
    return prefix.trim().endsWith(expectedPrefix.slice(-30)) && suffix.trim().startsWith(expectedSuffix.slice(0, 30));
  }
}

/** Selects among `matches` with equal content, of which there were `originalCount` when the anchor was picked. */
function selectMatch<Match>(
  matches: Match[],
  originalCount: number,
  { hasContext, isSelected }: Record<"hasContext" | "isSelected", (match: Match) => boolean>,
): Match | undefined {
  if (matches.length === 1 && originalCount === 1) return matches[0];
  const matchesInContext = matches.filter(hasContext);
  if (matchesInContext.length === 1) return matchesInContext[0];
  return matches.length === originalCount ? matchesInContext.find(isSelected) : undefined;
}

/** Whether `actual` has at least half of the words of `expected`, or both are empty. */
function isSimilarText(expected: string, actual: string): boolean {
  const actualWords = new Set(actual.split(" "));
  const expectedWords = expected.split(" ");
  return 2 * expectedWords.filter((word) => actualWords.has(word)).length >= expectedWords.length;
}

function findBySelector(selector: PageAnchor["selector"]): Element | null {
  try {
    return selector ? document.querySelector(selector) : null;
  } catch {
    // A thread created through the API may have an invalid selector.
    return null;
  }
}
