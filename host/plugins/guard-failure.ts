import { formatProblem, type Problem } from "../base/problems.ts";
import type { Capability } from "./capability.ts";

/** Whether `capability` is a guard that blocks its calls when it cannot run. A message on a result is only advice. */
export const isBlockingGuard = (capability: Capability): capability is Capability<"hook"> =>
  capability.kind === "hook" &&
  capability.guard === true &&
  capability.onError !== "warn" &&
  (capability.event === "tool_call" || (capability.event === "tool_result" && !capability.message));

type GuardIdentity = Pick<
  Capability<"hook">,
  "id" | "localId" | "plugin" | "origin" | "directory" | "source" | "match"
>;

/** Returns a hook that runs nothing and blocks the calls that `guard` matches, with `problem` as the reason. */
export function failGuard(
  guard: GuardIdentity & Partial<Capability<"hook">>,
  problem: Problem,
  otherRepairPaths: string[] = [],
): Capability<"hook"> {
  const { id, localId, plugin, origin, directory, source, match, when = [], unless = [], options = {} } = guard;
  const repairPaths = problem.code === "needs-consent" ? [] : [problem.file, ...otherRepairPaths];
  return {
    ...{ id, localId, plugin, origin, directory, source, match, when, unless, options, needsConsent: [] },
    kind: "hook",
    event: "tool_call",
    guard: true,
    failure: { description: formatProblem(problem), repairPaths },
  };
}
