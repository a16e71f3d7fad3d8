import { isExclusion, pathMatcher } from "../../base/globs.ts";
import type { FileExplanation } from "../kind.ts";
import { describeGlobEffect } from "./file-effect.ts";

/** Returns the globs that the author of `glob` may have meant: at any depth, or with a directory's contents. */
function listCorrections(glob: string): string[] {
  const path = glob.replace(/^\.?\//, "");
  const recursive = path.replace(/(?<!\*\*)\/(\*(?!\*)[^/]*)$/, "/**/$1");
  const contents = /[*/]$/.test(path) ? [] : [`${path}/**`];
  const variants = [path, recursive, ...contents];
  return [...variants, ...variants.map((variant) => `**/${variant}`)];
}

/** Says which of `globs` matches one of `files`, or why none does. */
export function explainGlobs(
  effect: string,
  globs: string[],
  files: string[],
  { ignoreCase = false } = {},
): FileExplanation {
  const text = describeGlobEffect(effect, globs, files, { ignoreCase });
  if (text) return { applies: true, text };
  const matchesFile = (patterns: string[], options = { ignoreCase }): boolean =>
    files.some(pathMatcher(patterns, options));
  // A list of exclusions alone includes every other file.
  if (matchesFile(globs)) return { applies: true, text: `${effect} (${globs.join(", ")})` };
  const exclusion = globs.find((glob) => isExclusion(glob) && matchesFile([glob.slice(1)]));
  if (exclusion) return { applies: false, isNearMiss: true, text: `${exclusion} excludes ${files[0]}` };
  for (const glob of globs.filter((candidate) => !candidate.startsWith("!"))) {
    const correction = listCorrections(glob).find((candidate) => matchesFile([candidate]));
    const hint = correction ? `${correction} would` : matchesFile([glob], { ignoreCase: true }) && "the case differs";
    if (hint) return { applies: false, isNearMiss: true, text: `${glob} does not match ${files[0]}; ${hint}` };
  }
  const others = globs.length > 2 ? ` and ${globs.length - 2} more` : "";
  return { applies: false, text: `its paths are ${globs.slice(0, 2).join(", ")}${others}` };
}
