import { distance } from "fastest-levenshtein";

/** Whether swapping two adjacent characters of `word` gives `candidate`. */
function isTransposition(word: string, candidate: string): boolean {
  const index = word.split("").findIndex((character, position) => character !== candidate[position]);
  return candidate === `${word.slice(0, index)}${word[index + 1]}${word[index]}${word.slice(index + 2)}`;
}

/** A transposition keeps every typed character, so it ranks before any other single edit. */
function measureDistance(word: string, candidate: string): number {
  const editCount = distance(word, candidate);
  return editCount === 2 && isTransposition(word, candidate) ? 0.5 : editCount;
}

/** Returns the candidate with the smallest edit distance to `word`, if it is near enough to suggest a typo. */
export function findNearestMatch(
  word: string,
  candidates: Iterable<string>,
  maxDistance = Math.min(4, Math.ceil(word.length / 4)),
): string | undefined {
  let nearest: string | undefined;
  let nearestDistance = maxDistance + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= nearestDistance) continue;
    const editDistance = measureDistance(word.toLowerCase(), candidate.toLowerCase());
    if (editDistance < nearestDistance) [nearest, nearestDistance] = [candidate, editDistance];
  }
  return nearest;
}

export function suggestCorrection(word: string, candidates: Iterable<string>, fallback: string): string {
  const nearestMatch = findNearestMatch(word, candidates);
  return nearestMatch ? `Did you mean "${nearestMatch}"?` : fallback;
}
