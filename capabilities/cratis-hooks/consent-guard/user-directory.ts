import { join } from "node:path";
import { type BaseContext, realPath } from "@cratis/pi";
import type { FileChange } from "../changes/change.ts";
import { containsPath } from "../files.ts";
import { findViolation, type Violation } from "../guard.ts";

function resolveUserDirectories({ agentDir }: BaseContext): string[] {
  const directory = join(agentDir, "cratis");
  return [...new Set([directory, realPath(directory)])];
}

/** Rejects a change inside `<agentDir>/cratis`, or to one of its ancestors that does not also contain `cwd`. */
export function checkChanges(changes: Iterable<FileChange>, context: BaseContext): Violation | undefined {
  return findViolation(changes, ({ path }) => {
    const directory = context
      .state(resolveUserDirectories)
      .find(
        (candidate) =>
          containsPath(candidate, path) || (containsPath(path, candidate) && !containsPath(path, context.cwd)),
      );
    if (!directory) return undefined;
    return {
      cause: `${directory} contains the user's consent, personal settings, plugin store and MCP tokens, which only the user changes.`,
      remedy: "Tell the user what you need. They give consent with /cratis trust.",
    };
  });
}
