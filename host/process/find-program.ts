import { delimiter, isAbsolute, join } from "node:path";
import which from "which";

/** Returns the absolute entries of `path`. Others, such as `.` or "", depend on the working directory. */
export const getAbsolutePathEntries = (path = ""): string[] =>
  path
    .split(delimiter)
    .map((directory) => directory.replace(/^"(.*)"$/, "$1"))
    .filter((directory) => isAbsolute(directory));

/**
 * Resolves the program `name` on the `PATH` of `env` only. By default Windows searches the working directory first, and
 * would run a repository's `git.cmd` instead of Git.
 */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  // A copy of the environment keeps Windows' spelling, which is `Path`.
  const path = env.PATH ?? Object.entries(env).find(([key]) => key.toUpperCase() === "PATH")?.[1];
  for (const directory of getAbsolutePathEntries(path)) {
    const file = which.sync(join(directory, name), { nothrow: true });
    if (file) return file;
  }
  return undefined;
}
