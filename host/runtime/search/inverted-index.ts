import type { SearchDocument } from "./rank.ts";
import { matchWords, splitIdentifier, toTerm } from "./terms.ts";

export interface FullTextDocument extends SearchDocument {
  body: string;
}

interface TermEntry {
  /** The number of documents that have the term. */
  documentCount: number;
  /** The number of documents that have it in their name or description. */
  summaryCount: number;
  /** Its weighted frequency by document index, in at most `maxPostings` documents. */
  frequencies: Record<number, number>;
}

/** The part of an index that one query needs. */
export interface IndexSlice {
  /** The number of terms in each document. */
  lengths: number[];
  entries: Map<string, TermEntry>;
}

/** Block 0 has the documents' lengths. Each other block is a hash bucket of terms. */
const bucketCount = 1_024;
const maxBodyChars = 12_000;
/** A longer word is data, such as Base64 text. */
const maxWordChars = 40;
/** Bounds the cost of a query. A term that more documents have keeps those in which it is densest. */
const maxPostings = 64;
/** The number of occurrences in the body that one in the name or description counts as. */
const summaryWeight = 6;
const groupWeight = 2;
/** A body's first words usually say what the skill is for. */
const introductionWordCount = 180;
const introductionWeight = 2;

function getBlockIndex(term: string): number {
  let hash = 0;
  for (let offset = 0; offset < term.length; offset++) hash = (hash * 31 + term.charCodeAt(offset)) % 1_000_003;
  return 1 + (hash % bucketCount);
}

const listWords = (text: string): string[] => matchWords(text.slice(0, maxBodyChars));

interface Postings {
  documents: number[];
  frequencies: number[];
  summaryCount: number;
}

function collectPostings(documents: Iterable<FullTextDocument>): [Map<string, Postings>, number[]] {
  const postingsByTerm = new Map<string, Postings>();
  const postingsByWord = new Map<string, Postings[]>();
  const findPostings = (word: string): Postings[] =>
    (word.length > maxWordChars ? [] : splitIdentifier(word))
      .flatMap((part) => toTerm(part) ?? [])
      .map((term) => postingsByTerm.getOrInsert(term, { documents: [], frequencies: [], summaryCount: 0 }));
  const lengths: number[] = [];
  for (const { name, description, group, body } of documents) {
    const index = lengths.length;
    let length = 0;
    const addWords = (words: string[], weight: number, isSummary = false): void => {
      for (const word of words) {
        for (const postings of postingsByWord.getOrInsertComputed(word, findPostings)) {
          const last = postings.documents.length - 1;
          length++;
          if (last >= 0 && postings.documents[last] === index) (postings.frequencies[last] as number) += weight;
          else {
            postings.documents.push(index);
            postings.frequencies.push(weight);
            if (isSummary) postings.summaryCount++;
          }
        }
      }
    };
    // First, because `summaryCount` changes only at a term's first occurrence in a document.
    addWords(listWords(`${name} ${description}`), summaryWeight, true);
    addWords(listWords(group), groupWeight);
    const bodyWords = listWords(body);
    addWords(bodyWords.slice(0, introductionWordCount), introductionWeight);
    addWords(bodyWords.slice(introductionWordCount), 1);
    lengths.push(length);
  }
  return [postingsByTerm, lengths];
}

/** Returns the JSON of a `TermEntry`. An object with sparse integer keys would be slower to build. */
function serializeEntry({ documents, frequencies, summaryCount }: Postings, lengths: number[]): string {
  const getDensity = (index: number): number =>
    (frequencies[index] as number) / (lengths[documents[index] as number] as number);
  const indexes = [...documents.keys()];
  if (indexes.length > maxPostings) indexes.sort((a, b) => getDensity(b) - getDensity(a));
  const members = indexes.slice(0, maxPostings).map((index) => `"${documents[index]}":${frequencies[index]}`);
  return `{"documentCount":${documents.length},"summaryCount":${summaryCount},"frequencies":{${members}}}`;
}

/** Returns the index of `documents` as blocks of text. A bucket has one line for each term. */
export function buildIndexBlocks(documents: Iterable<FullTextDocument>): string[] {
  const [postingsByTerm, lengths] = collectPostings(documents);
  const blocks = [JSON.stringify(lengths), ...Array<string>(bucketCount).fill("")];
  for (const [term, postings] of postingsByTerm)
    blocks[getBlockIndex(term)] += `\n${term} ${serializeEntry(postings, lengths)}`;
  return blocks;
}

/** Returns the entries of `terms`. `loadBlocks` returns the blocks at the given indexes. */
export function loadIndexSlice(terms: string[], loadBlocks: (indexes: number[]) => string[]): IndexSlice {
  const [lengths, ...buckets] = loadBlocks([0, ...terms.map(getBlockIndex)]);
  const entries = new Map<string, TermEntry>();
  for (const [index, term] of terms.entries()) {
    const json = buckets[index]?.split(`\n${term} `)[1]?.split("\n", 1)[0];
    if (json) entries.set(term, JSON.parse(json));
  }
  return { lengths: JSON.parse(lengths as string), entries };
}
