import type { IndexSlice } from "./inverted-index.ts";
import type { Match } from "./rank.ts";

/** The parameters of BM25+. `k` is high because the frequencies are weighted, and a body repeats its subject many times. */
const bm25 = { k: 10, b: 0.9, d: 0.5 };
/** Gives a skill whose subject is a term about the score of a tool with that term in its name and description. */
const scoreScale = 0.3;
/** Favors a document with many of the query's terms over one that repeats a single term. At 1, long bodies would win. */
const coverageExponent = 0.3;

const computeIdf = (matchCount: number, totalCount: number): number =>
  Math.log(1 + (totalCount - matchCount + 0.5) / (matchCount + 0.5));

/** Returns the indexes of the documents that have a term of the slice, best first. `weights` has each term's factor. */
export function scoreDocuments({ lengths, entries }: IndexSlice, weights: Map<string, number>): Match<number>[] {
  const { k, b, d } = bm25;
  const averageLength = lengths.reduce((sum, length) => sum + length, 0) / lengths.length;
  const scale = scoreScale / computeIdf(1, lengths.length);
  const totals = new Map<number, { sum: number; termCount: number }>();
  let maxTermCount = 0;
  for (const [term, { documentCount, frequencies }] of entries) {
    const factor = scale * (weights.get(term) as number) * computeIdf(documentCount, lengths.length);
    for (const [key, frequency] of Object.entries(frequencies)) {
      const document = Number(key);
      const lengthFactor = 1 - b + (b * (lengths[document] as number)) / averageLength;
      const total = totals.getOrInsert(document, { sum: 0, termCount: 0 });
      total.sum += factor * (d + (frequency * (k + 1)) / (frequency + k * lengthFactor));
      maxTermCount = Math.max(maxTermCount, ++total.termCount);
    }
  }
  return Array.from(totals, ([document, { sum, termCount }]) => ({
    document,
    score: sum * (termCount / maxTermCount) ** coverageExponent,
  })).sort((first, second) => second.score - first.score);
}
