import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { formatCount, toPrintable } from "../base/format.ts";
import { cliCommand } from "../base/package-root.ts";
import { formatProblem, formatProblemNotice } from "../base/problems.ts";
import { getInvocation } from "../pi/invocation.ts";
import { createRedrawScheduler } from "../pi/terminal.ts";
import { listPendingEffects } from "../plan/queries.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Notify } from "../runtime/reporter.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { listStartupProblems } from "../runtime/startup-problems.ts";

const maxDisplayedProblems = 10;

/** Without a UI, warnings and errors are written to standard error and `info` messages are dropped. */
export function createNotifier(pi: ExtensionAPI, ctx: ExtensionContext): Notify {
  const { hasUI, ui } = ctx;
  const { writeError } = getInvocation(ctx);
  const runAfterRedraw = createRedrawScheduler(pi, ctx);
  return (message, level) => {
    const showMessage = (): void =>
      hasUI ? ui.notify(toPrintable(message), level) : writeError(`cratis: ${toPrintable(message)}`);
    // An `info` message replaces the previous one, so a delayed one could overwrite a command's output.
    if (level !== "info") runAfterRedraw(showMessage);
    else if (hasUI) showMessage();
  };
}

function formatStatusLine({ plan, problems }: Workspace): string {
  const active = plan.capabilities.filter((planned) => planned.active).map(({ capability }) => capability);
  const countActive = (...kinds: string[]): number => active.filter(({ kind }) => kinds.includes(kind)).length;
  const parts: [number, string][] = [
    [countActive("skill"), "skill"],
    [countActive("rule", "path-guidance"), "rule"],
    [active.filter((capability) => capability.kind === "hook" && capability.guard).length, "guard"],
    [countActive("tool"), "tool"],
    [countActive("mcp-server"), "server"],
    [problems.length, "problem"],
  ];
  return `cratis: ${parts.flatMap(([count, noun]) => (count > 0 ? formatCount(count, noun) : [])).join(" · ")}`;
}

/** Shows the plan's problems, pending consent requests and status line at the start of a session. */
export function reportStartupStatus({ workspace, reporter }: Runtime, ctx: ExtensionContext): void {
  const { config, plan } = workspace;
  const problems = listStartupProblems(workspace);
  const formatCommand = (words: string): string => (ctx.hasUI ? `/cratis ${words}` : cliCommand(words));
  // The user can rarely fix an unsupported component, so only the first of them is shown at each start.
  const firstUnsupported = problems.find(({ code }) => code === "unsupported-component");
  const displayed = problems
    .filter((problem) => problem.code !== "unsupported-component" || problem === firstUnsupported)
    .slice(0, maxDisplayedProblems);
  for (const text of displayed.map(ctx.hasUI ? formatProblemNotice : formatProblem))
    reporter.notifyOnce(text, "warning");
  if (problems.length > displayed.length) {
    reporter.notifyOnce(
      `${formatCount(workspace.problems.length, "problem")} in total. To list them, run: ${formatCommand("validate")}`,
      "warning",
    );
  }
  if (problems.some(({ code }) => code === "source-not-installed"))
    reporter.notifyOnce(`To download the missing sources, run: ${formatCommand("install")}`, "warning");
  const effects = listPendingEffects(plan);
  if (effects.length > 0) {
    const suffix = effects.length > 1 ? `, and ${effects.length - 1} more` : "";
    const cause = `Skipped for lack of your consent: ${effects[0]}${suffix}.`;
    const fix = `To allow it, run: ${formatCommand("trust")}`;
    reporter.notifyOnce(formatProblem({ code: "needs-consent", file: config.projectRoot, cause, fix }), "warning");
  }
  for (const { yieldsToTool, capability, plugin, reason } of plan.capabilities) {
    // If the whole plugin is disabled, use its name so that the message is shown once.
    const subject = plugin.unless.some(({ tools }) => tools) ? plugin.name : capability.id;
    if (yieldsToTool) reporter.notifyOnce(`${subject} ${reason}.`);
  }
  if (ctx.hasUI) ctx.ui.setStatus("cratis", ctx.ui.theme.fg("dim", formatStatusLine(workspace)));
}
