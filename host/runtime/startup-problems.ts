import type { Problem } from "../base/problems.ts";
import type { Workspace } from "../plan/workspace.ts";

/**
 * Returns the problems that a session reports when it starts or reloads. The user cannot edit a downloaded plugin: `add`
 * has listed its unsupported components, and the status line counts them.
 */
export function listStartupProblems({ plugins, problems }: Workspace): Problem[] {
  const downloadedProblems = new Set(plugins.flatMap((plugin) => (plugin.pinnedId ? plugin.problems : [])));
  return problems.filter((problem) => problem.code !== "unsupported-component" || !downloadedProblems.has(problem));
}
