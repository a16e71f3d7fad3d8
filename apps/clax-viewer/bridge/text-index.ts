/** A half-open interval of offsets in `TextIndex.text`. */
export interface Span {
  start: number;
  end: number;
}

type Segment = Span & { node: Text };

const inlineSelector = "a, abbr, b, cite, code, del, em, i, ins, kbd, mark, q, s, small, span, strong, sub, sup, u";

export function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** A snapshot of the page's text with collapsed whitespace, so that reformatting the HTML does not change it. */
export class TextIndex {
  readonly text: string;
  readonly segments: Segment[] = [];
  readonly #spans = new Map<Element, Span>();

  constructor() {
    const parts: string[] = [];
    let length = 0;
    let needsSpace = false;
    const visitNode = (node: Node): void => {
      if (node instanceof Text) {
        const content = collapseWhitespace(node.data);
        needsSpace ||= /^\s/.test(node.data);
        if (!content) return;
        const start = length + Number(needsSpace);
        parts.push(needsSpace ? ` ${content}` : content);
        length = start + content.length;
        this.segments.push({ node, start, end: length });
        needsSpace = /\s$/.test(node.data);
      } else if (node instanceof Element && !node.matches("script, style, noscript")) {
        const start = length;
        const isBlock = !node.matches(inlineSelector);
        needsSpace ||= isBlock;
        for (const child of node.childNodes) visitNode(child);
        needsSpace ||= isBlock;
        this.#spans.set(node, { start, end: length });
      }
    };
    visitNode(document.body);
    this.text = parts.join("");
  }

  getElementSpan(element: Element): Span {
    return this.#spans.get(element) ?? { start: 0, end: 0 };
  }

  /** Omits the whitespace and empty nodes at both ends of `range`, such as the next block after a triple click. */
  findRangeSpan(range: Range): Span | undefined {
    const spans = this.segments
      .filter(({ node }) => range.intersectsNode(node))
      .flatMap(({ node, start }) => {
        const from = node === range.startContainer ? range.startOffset : 0;
        const to = node === range.endContainer ? range.endOffset : node.length;
        const { length } = collapseWhitespace(node.data.slice(from, to));
        const end = start + collapseWhitespace(node.data.slice(0, to)).length;
        return length > 0 ? [{ start: end - length, end }] : [];
      });
    const [first, last] = [spans[0], spans.at(-1)];
    return first && last && { start: first.start, end: last.end };
  }

  findOccurrences(quote: string): Span[] {
    const spans: Span[] = [];
    for (let start = this.text.indexOf(quote); quote && start >= 0; start = this.text.indexOf(quote, start + 1))
      spans.push({ start, end: start + quote.length });
    return spans;
  }

  /** The first and last characters of `span` must not be whitespace. */
  createRange({ start, end }: Span): Range {
    const range = new Range();
    range.setStart(...this.#locateCharacter(start));
    const [node, offset] = this.#locateCharacter(end - 1);
    range.setEnd(node, offset + 1);
    return range;
  }

  #locateCharacter(offset: number): [node: Text, offset: number] {
    let [low, high] = [0, this.segments.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.segments[middle] as Segment).end <= offset) low = middle + 1;
      else high = middle;
    }
    const { node, start } = this.segments[low] as Segment;
    const precedingCount = this.text.slice(start, offset).replaceAll(" ", "").length;
    return [node, node.data.matchAll(/\S/g).drop(precedingCount).next().value?.index ?? 0];
  }
}
