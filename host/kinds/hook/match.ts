import type { ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Entry } from "../../../manifest/types.ts";
import { nameMatcher, pathMatcher } from "../../base/globs.ts";
import { withinTime } from "../../base/sync-timeout.ts";
import type { Locations } from "../../config/locations.ts";
import { callText, touchedFiles } from "../../shell/tool-calls.ts";

type ToolEvent = ToolCallEvent | ToolResultEvent;

export type MatchKey = "tools" | "paths" | "pattern";

/** `onMismatch` receives the first key of `match` that rejects the call. */
export type CallMatcher = (event: ToolEvent, onMismatch?: (key: MatchKey) => void) => boolean | Promise<boolean>;

/** A repository's pattern needs no consent, so catastrophic backtracking must not hang Pi. */
export const patternTimeoutMs = 1000;

export const compilePattern = (pattern: string): RegExp => new RegExp(pattern, "m");

/** Compiles a hook's `match`. The returned predicate is synchronous unless `paths` is set. */
export function createCallMatcher(
  { tools, paths, pattern }: NonNullable<Entry<"hook">["match"]>,
  locations: Locations,
  listFiles = touchedFiles,
): CallMatcher {
  const matchesTool = tools && nameMatcher(tools);
  // Paths are case-insensitive on Windows and macOS.
  const matchesPath = paths && pathMatcher(paths, { ignoreCase: true });
  const expression = pattern === undefined ? undefined : compilePattern(pattern);
  const matchesText = (event: ToolEvent): boolean =>
    !expression || withinTime(patternTimeoutMs, () => expression.test(callText(event)));
  return (event, onMismatch) => {
    const check = (key: MatchKey, isMatch: boolean): boolean => {
      if (!isMatch) onMismatch?.(key);
      return isMatch;
    };
    if (matchesTool && !check("tools", matchesTool(event.toolName))) return false;
    return matchesPath
      ? listFiles(event, locations).then(
          (files) => check("paths", files.some(matchesPath)) && check("pattern", matchesText(event)),
        )
      : check("pattern", matchesText(event));
  };
}
