import { readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { pathMatcher } from "../base/globs.ts";
import { ignoreErrors } from "../base/problems.ts";
import { resolvePath } from "./tool-calls.ts";

/** The longest path that the supported systems can open. */
const maxPathLength = 4096;
/** Match time is exponential in the number of wildcards. */
const maxWildcards = 4;

/** These would resolve to Pi's own streams, not the command's. */
const standardStreamPath = /^\/dev\/(null|tty|std(in|out|err))$|^\/(dev|proc\/self)\/fd\/\d+$/;
const knownVariable = /^\$\{?(?:env:)?(HOME|USERPROFILE|PWD|PI_CODING_AGENT_DIR)\}?(?=\/|$)/i;

const expandVariable = (word: string): string =>
  word.replace(/^(\$\(pwd\)|`pwd`)/, "$PWD").replace(knownVariable, (reference, name: string) => {
    if (name.toUpperCase() === "PI_CODING_AGENT_DIR") return process.env.PI_CODING_AGENT_DIR ?? reference;
    return name.toUpperCase() === "PWD" ? "." : "~";
  });

/** Returns the directory after `cd target`, or `directory` if `target` is known only at run time. */
export function resolveDirectoryChange(directory: string, target: string): string {
  const path = expandVariable(target);
  if (/[$`*?]/.test(path) || directory.length + path.length > maxPathLength) return directory;
  if (isAbsolute(path) || path.startsWith("~")) return resolvePath(path, ".");
  return join(directory, path);
}

/** Returns the absolute path of `word` in `directory`, or `undefined` if `word` cannot be a file path. */
export function resolveWordPath(word: string, directory: string, cwd: string): string | undefined {
  if (word === "" || word.length > maxPathLength || word.includes("\0") || standardStreamPath.test(word))
    return undefined;
  return resolvePath(expandVariable(word), resolvePath(directory, cwd));
}

function expandGlob(path: string): string[] {
  const glob = basename(path);
  const wildcards = glob.match(/[*?[]/g)?.length ?? 0;
  if (wildcards === 0 || wildcards > maxWildcards || /[({]/.test(glob)) return [];
  const matches = pathMatcher([glob]);
  return (ignoreErrors(() => readdirSync(dirname(path))) ?? [])
    .filter((name) => (glob.startsWith(".") || !name.startsWith(".")) && matches(name))
    .map((name) => join(dirname(path), name));
}

/** Returns the absolute paths that `word` refers to. A glob in the last segment expands to the matching files. */
export function shellPaths(word: string, { directory }: { directory: string }, cwd: string): string[] {
  const path = resolveWordPath(word, directory, cwd);
  if (path === undefined) return [];
  const matches = expandGlob(path);
  return matches.length > 0 ? matches : [path];
}
