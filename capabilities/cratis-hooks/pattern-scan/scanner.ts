import { pathMatcher, withinTime } from "@cratis/pi";
import { markAttributedLines } from "./attributed-types.ts";
import { isPackaged, type Pattern } from "./patterns.ts";
import { compilePosixPattern } from "./posix.ts";
import type { FileLines, ScannedFile } from "./scanned-file.ts";

/** Returns the 1-based number of the first matching line. Throws if the pattern is invalid or times out. */
export type Scanner = (file: ScannedFile) => number | undefined;

/** A repository's patterns need no consent, so catastrophic backtracking must not hang Pi. */
const timeoutMs = 1000;

function findFirstMatch(pattern: Pattern, { all: lines, code }: FileLines): number | undefined {
  const { requires_in_file = [], absent_in_file = [], join_lines = 1, within_type_attribute } = pattern;
  const matchesAnyLine = (expression: RegExp): boolean => lines.some((line) => expression.test(line));
  if (
    !requires_in_file.map(compilePosixPattern).every(matchesAnyLine) ||
    absent_in_file.map(compilePosixPattern).some(matchesAnyLine)
  )
    return undefined;

  const expression = compilePosixPattern(pattern.pattern);
  const joinLines = (start: number, end: number): string => code.slice(start, end).join(" ");
  let attributedLines: boolean[] | undefined;
  const isInScope = (index: number): boolean => {
    if (!within_type_attribute) return true;
    attributedLines ??= markAttributedLines(lines, within_type_attribute);
    return attributedLines[index] === true;
  };
  let matchIndex = code.findIndex(
    (line, index) => expression.test(join_lines > 1 ? joinLines(index, index + join_lines) : line) && isInScope(index),
  );
  if (matchIndex < 0) return undefined;
  // With `join_lines`, the first matching window can start above the match. Advance to the line where it starts.
  const end = matchIndex + join_lines;
  while (matchIndex + 1 < end && expression.test(joinLines(matchIndex + 1, end))) matchIndex++;
  return matchIndex + 1;
}

export function createScanner(pattern: Pattern): Scanner {
  const isIncluded = pathMatcher(pattern.paths?.length ? pattern.paths : ["**"], { ignoreCase: true });
  const isExcluded = pathMatcher(pattern.exclude_paths ?? [], { ignoreCase: true });
  const scan: Scanner = ({ path, getLines }) =>
    isIncluded(path) && !isExcluded(path) ? findFirstMatch(pattern, getLines()) : undefined;
  return isPackaged(pattern) ? scan : (file) => withinTime(timeoutMs, () => scan(file));
}
