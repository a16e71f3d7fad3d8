import picomatch from "picomatch";
import { withinTime } from "./sync-timeout.ts";
import { truncateText } from "./truncate.ts";

/** Throws if a glob is too long to compile or takes too long to match. */
export type Matcher = (text: string) => boolean;

const matchTimeoutMs = 250;

/**
 * Each brace set and wildcard multiplies the backtracking, except a `*` at the end of a segment. Setting a timeout
 * costs 0.5 ms, so common globs must stay below this threshold.
 */
const mayBacktrack = (glob: string): boolean =>
  glob.length > 200 || (glob.match(/\*{2,}|\*(?![,}/]|$)|[{(]/g)?.length ?? 0) > 5;

/** Returns a lower-case path segment that every match of `glob` contains, or "" if there is none. */
function getRequiredSegment(glob: string): string {
  const segments = /^!|\|/.test(glob) ? [] : glob.replace(/[{[(].*/s, "*").split("/");
  return segments.findLast((segment) => /^\w[\w.-]*$/.test(segment))?.toLowerCase() ?? "";
}

/** Compiles `glob` on the first text that could match, which most globs never receive in a session. */
function createGlobMatcher(glob: string, options: picomatch.PicomatchOptions): Matcher {
  let compiled: Matcher | undefined;
  const matches: Matcher = (text) => {
    compiled ??= picomatch(glob, { dot: true, windows: false, ...options });
    return compiled(text);
  };
  const name = getRequiredSegment(glob);
  const test = mayBacktrack(glob) ? addMatchTimeout(glob, matches) : matches;
  return (text) => text.toLowerCase().includes(name) && test(text);
}

function addMatchTimeout(glob: string, matches: Matcher): Matcher {
  return (text) => {
    try {
      return withinTime(matchTimeoutMs, () => matches(text));
    } catch {
      throw new Error(`The glob "${truncateText(glob, 80)}" is too complex to match`);
    }
  };
}

/** Any backslash outside an escaped pair: `\[id\]` is a literal name, and `app\[id]` is a directory in `app`. */
const windowsSeparator = /\\(?![)\]]|[([][^\\]*\\[)\]])/g;

/** Makes `.\src\`, `/src/` and `src/**` equivalent, and treats `(auth)` as a literal directory name. */
function normalizeGlob(glob: string): string {
  const path = glob
    .replace(windowsSeparator, "/")
    .replace(/^\.?\//, "")
    .replace(/\/$/, "/**");
  return /[?*+@!\\]\(/.test(path) ? path : path.replace(/[()]/g, "\\$&");
}

export const isExclusion = (glob: string): boolean => /^!(?!\()/.test(glob);

/** Matches relative paths that have forward slashes. Wildcards match dot files, and `!glob` excludes paths. */
export function pathMatcher(globs: readonly string[], { ignoreCase = false } = {}): Matcher {
  const createUnionMatcher = (patterns: string[]): Matcher => {
    const matchers = patterns
      .map(normalizeGlob)
      .flatMap((glob) => (glob ? createGlobMatcher(glob, { nocase: ignoreCase }) : []));
    return (path) => matchers.some((matches) => matches(path));
  };
  const excluded = globs.filter(isExclusion).map((glob) => glob.slice(1));
  const included = globs.filter((glob) => !isExclusion(glob));
  const isIncluded = createUnionMatcher(included.length === 0 && excluded.length > 0 ? ["**"] : included);
  const isExcluded = createUnionMatcher(excluded);
  return (path) => isIncluded(path) && !isExcluded(path);
}

export const isPattern = (name: string): boolean => /[*?{]/.test(name);

function createNameMatcher(pattern: string): Matcher {
  // Most patterns are a literal name or a prefix. Compiling them would add milliseconds to Pi's start.
  if (!isPattern(pattern)) return (name) => name === pattern;
  const prefix = pattern.slice(0, -1);
  if (pattern.endsWith("*") && !isPattern(prefix)) return (name) => name.startsWith(prefix);
  return createGlobMatcher(pattern, { bash: true });
}

/** Matches ids and names, ignoring case. Unlike in a path, `*` also matches slashes. */
export function nameMatcher(patterns: readonly string[]): Matcher {
  const matchers = patterns.map((pattern) => createNameMatcher(pattern.toLowerCase()));
  return (name) => matchers.some((matches) => matches(name.toLowerCase()));
}
