import { stopwords } from "@orama/stopwords/english";
import { stemmer } from "stemmer";

const stopWords = new Set([...stopwords, "a"]);
export const maxQueryChars = 2_000;

/** Compiling a pattern with Unicode classes would add a millisecond to the first prompt. */
const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;

/** Splits at every character that is not part of a word, and preserves letter case. `C#` and `C++` are words. */
export const matchWords = (text: string): string[] =>
  text.match(isAscii(text) ? /[a-z\d]+(?:'[a-z]+|#|\+\+)?/gi : /[\p{L}\p{N}]+(?:'\p{L}+|#|\+\+)?/gu) ?? [];

export const splitWords = (text: string): string[] => matchWords(text.toLowerCase());

/** Returns `word` in lower case, followed by its parts if it is in `camelCase`. */
export function splitIdentifier(word: string): string[] {
  const parts = word.split(isAscii(word) ? /(?<=[a-z])(?=[A-Z])/ : /(?<=\p{Ll})(?=\p{Lu})/u);
  return (parts.length > 1 ? [word, ...parts] : parts).map((part) => part.toLowerCase());
}

/** Returns the stem of the lower-case `word`, or `undefined` for a stop word. */
export const toTerm = (word: string): string | undefined =>
  stopWords.has(word) ? undefined : stemmer(word.replace(/'s$/, ""));

export const getQueryTerms = (query: string): Set<string> =>
  new Set(splitWords(query.slice(0, maxQueryChars)).flatMap((word) => toTerm(word) ?? []));
