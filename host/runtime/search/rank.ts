import MiniSearch from "minisearch";
import { getQueryTerms, matchWords, splitIdentifier, splitWords, toTerm } from "./terms.ts";

export interface SearchDocument {
  name: string;
  description: string;
  /** The name of its plugin or tool group. */
  group: string;
}

export interface Match<Document> {
  document: Document;
  /** The BM25 score, divided by the inverse document frequency of a term that only one document has. */
  score: number;
}

/**
 * Returns the documents that have a term of `query`, best first. Indexes only the query's terms, which gives the scores of
 * a full index at a fraction of its cost, and leaves nothing to invalidate when a server's tools change.
 */
export function rankDocuments<Document extends SearchDocument>(
  documents: Document[],
  query: string,
): Match<Document>[] {
  const terms = getQueryTerms(query);
  const initials = new Set(terms.values().map((term) => term[0]));
  const termsByWord = new Map<string, string | undefined>();
  const toQueryTerm = (word: string): string | undefined => {
    const term = initials.has(word[0]) ? toTerm(word) : undefined;
    return term && terms.has(term) ? term : undefined;
  };
  const index = new MiniSearch({
    fields: ["name", "description", "group"],
    tokenize: (text, field) => (field === "name" ? matchWords(text).flatMap(splitIdentifier) : splitWords(text)),
    processTerm: (word) => termsByWord.getOrInsertComputed(word, toQueryTerm),
  });
  index.addAll(documents.map(({ name, description, group }, id) => ({ id, name, description, group })));
  const maxIdf = Math.log(1 + documents.length / 1.5);
  return index
    .search(query, {
      tokenize: () => [...terms],
      processTerm: (term) => term,
      boost: { group: 0.3 },
      // A long description is usually a precise one, so length counts for less than by default.
      bm25: { k: 1.2, b: 0.3, d: 0.5 },
    })
    .map(({ id, score, queryTerms }) => ({
      document: documents[id] as Document,
      // MiniSearch multiplies by the number of matched terms, which favors long descriptions.
      score: score / queryTerms.length / maxIdf,
    }))
    .sort((a, b) => b.score - a.score || a.document.name.length - b.document.name.length);
}
