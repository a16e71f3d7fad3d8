import type { TextIndex } from "./text-index.ts";

/** What distinguished an anchor's target when it was picked. It is stored in the anchor's `html_hash`. */
export interface Fingerprint {
  /** The number of targets with the same content, including this one. */
  matchCount: number;
  siblingCount: number;
  contentHash: string;
  tag: string;
}

const fingerprintPattern = /^fnv:(\d+):(\d+):(\w+):(.+)$/;

export function formatFingerprint({ matchCount, siblingCount, contentHash, tag }: Fingerprint): string {
  return `fnv:${matchCount}:${siblingCount}:${contentHash}:${tag}`;
}

export function parseFingerprint(text: string | null | undefined): Fingerprint | undefined {
  const [, matchCount, siblingCount, contentHash, tag] = fingerprintPattern.exec(text ?? "") ?? [];
  if (!contentHash || !tag) return undefined;
  return { matchCount: Number(matchCount), siblingCount: Number(siblingCount), contentHash, tag };
}

export function countSiblings(element: Element): number {
  return element.parentElement?.childElementCount ?? 0;
}

/** Returns the FNV-1a hash of the element's text or, if it has none, of its HTML. */
export function hashContent(element: Element, index: TextIndex): string {
  const { start, end } = index.getElementSpan(element);
  const content = index.text.slice(start, end).trim() || element.outerHTML;
  let hash = 0x811c9dc5;
  for (let offset = 0; offset < content.length; offset++)
    hash = Math.imul(hash ^ content.charCodeAt(offset), 0x1000193);
  return (hash >>> 0).toString(36);
}

export function groupByContent(tag: string, index: TextIndex): Map<string, Element[]> {
  return Map.groupBy(document.getElementsByTagName(tag), (element) => hashContent(element, index));
}
