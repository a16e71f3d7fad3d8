import { pathMatcher } from "../../base/globs.ts";

/** Returns `effect` with the first of `globs` that matches one of `files`, or `undefined` if `globs` match none. */
export function describeGlobEffect(
  effect: string,
  globs: string[],
  files: string[],
  { ignoreCase = false } = {},
): string | undefined {
  const matchesFile = (patterns: string[]): boolean => files.some(pathMatcher(patterns, { ignoreCase }));
  // The whole list is tested first, because a negated glob can exclude a file that another glob matches.
  const glob = matchesFile(globs) ? globs.find((candidate) => matchesFile([candidate])) : undefined;
  return glob && `${effect} (${glob})`;
}
