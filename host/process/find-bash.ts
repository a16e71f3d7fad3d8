import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "./find-program.ts";

/** On Windows this is Git Bash, because the `bash` on `PATH` is usually WSL's. */
export function findBash(): string | undefined {
  if (process.platform !== "win32") return findProgram("bash", process.env) ?? "/bin/sh";
  const git = findProgram("git", process.env);
  const nearGit = git ? ["../../bin", "../../../bin"].map((directory) => join(git, directory, "bash.exe")) : [];
  return [process.env.CLAUDE_CODE_GIT_BASH_PATH ?? [], nearGit].flat().find(existsSync);
}
