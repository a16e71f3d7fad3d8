import { join } from "node:path";
import { parseArgs } from "node:util";
import { formatCount } from "../base/format.ts";
import { formatProblem, getSeverity, type Problem } from "../base/problems.ts";
import { aiJsonPath } from "../config/locations.ts";
import type { Workspace } from "../plan/workspace.ts";
import { createConsentedPlan } from "./consented-plan.ts";
import type { HostCommand } from "./environment.ts";
import { findStaleTypeProblems } from "./types.ts";

function findBudgetProblems(budget: string | undefined, { config, plan }: Workspace): Problem[] {
  if (budget === undefined) return [];
  if (!/^\d[\d,_]*$/.test(budget)) throw new Error(`--budget takes a number of characters, not "${budget}".`);
  if (plan.contextChars <= Number(budget.replace(/\D/g, ""))) return [];
  const largest = plan.capabilities.toSorted((a, b) => b.contextChars - a.contextChars).slice(0, 3);
  return [
    {
      code: "over-budget",
      file: join(config.projectRoot, aiJsonPath),
      cause: `The active capabilities add ${plan.contextChars} characters to each request, and --budget is ${budget}.`,
      fix: `Disable some capabilities; the largest are ${largest.map(({ capability, contextChars }) => `${capability.id} (${contextChars})`).join(", ")}.`,
    },
  ];
}

export const runValidate: HostCommand = async (args, environment) => {
  const { values } = parseArgs({ args, options: { budget: { type: "string" }, strict: { type: "boolean" } } });
  const workspace = await environment.loadWorkspace();
  // CI has no consent, but must count what the project's users get.
  const plan = createConsentedPlan(workspace);
  const problems = [
    ...workspace.problems,
    ...findStaleTypeProblems(workspace, environment),
    ...findBudgetProblems(values.budget, { ...workspace, plan }),
  ];
  if (problems.length === 0) return { text: `No problems. Each request grows by ${plan.contextChars} characters.` };
  const warningCount = problems.filter((problem) => getSeverity(problem) === "warning").length;
  const summary =
    formatCount(problems.length, "problem") + (warningCount > 0 ? ` (${formatCount(warningCount, "warning")})` : "");
  return {
    text: [...problems.map(formatProblem), "", summary].join("\n"),
    failed: values.strict || warningCount < problems.length,
  };
};
