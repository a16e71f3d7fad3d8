import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createOutputPath } from "@cratis/pi";
import { type GateConfig, loadConfig, projectGatesFile } from "./config.ts";
import { findUncoveredFiles } from "./coverage.ts";
import { type GateStep, planGates, type SkippedGate } from "./plan.ts";
import { ProjectIndex } from "./project-index.ts";
import { diffSnapshots, findRepositoryRoot, listCommittedChanges, listFiles, takeSnapshot } from "./repository.ts";
import { describeStep, runStep, type StepOptions, type StepResult } from "./run-step.ts";

export interface VerificationResult {
  /** Only "passed" means that the changes are verified. */
  status: "passed" | "failed" | "not-installed" | "not-covered" | "no-applicable-gates" | "skipped" | "dry-run";
  summary: string;
  gates?: { id: string; status: StepResult["status"] | SkippedGate["status"] | "not-run"; text: string }[];
  /** The changed source files that no gate checks. */
  uncovered?: string[];
  warnings?: string[];
}

export interface VerifyOptions extends Pick<StepOptions, "env" | "signal" | "progress"> {
  cwd: string;
  /** A Git ref. The changes committed since its merge base with `HEAD` are checked too. */
  base?: string;
}

const maxListedPaths = 20;

async function runSteps(
  steps: GateStep[],
  root: string,
  config: GateConfig,
  options: VerifyOptions,
): Promise<StepResult[]> {
  const logDirectory = createOutputPath("logs");
  mkdirSync(logDirectory, { mode: 0o700 });
  const stepResults: StepResult[] = [];
  for (const [index, step] of steps.entries()) {
    const logFile = join(logDirectory, `${index + 1}-${step.gate.id.replace(/\W+/g, "-").slice(0, 60)}.log`);
    const progress = (message: string): void => options.progress(`${index + 1} of ${steps.length}, ${message}`);
    const { maxOutputLines, failFast } = config;
    const stepResult = await runStep(step, { ...options, root, logFile, maxOutputLines, progress });
    stepResults.push(stepResult);
    if (stepResult.status === "failed" && (failFast || options.signal.aborted)) break;
  }
  if (stepResults.every(({ status }) => status === "passed")) rmSync(logDirectory, { recursive: true, force: true });
  return stepResults;
}

const formatPaths = (paths: string[]): string =>
  paths.slice(0, maxListedPaths).join(", ") +
  (paths.length > maxListedPaths ? `, and ${paths.length - maxListedPaths} more` : "");

const describeConcurrentChanges = (paths: string[]): string =>
  `The work tree changed while the gates ran: ${formatPaths(paths)}. Run the gates again. If these files are build output, add them to .gitignore.`;

/** Runs the gates that match the changes. Throws if those gates cannot be determined. */
export async function verifyChanges(options: VerifyOptions): Promise<VerificationResult> {
  const { cwd, env, signal } = options;
  if (env.CRATIS_HOOKS_SKIP_GATE === "1") return { status: "skipped", summary: "CRATIS_HOOKS_SKIP_GATE is set." };
  const root = await findRepositoryRoot(cwd, signal);
  const config = loadConfig(root, env.CRATIS_HOOKS_GATES);
  if (!config.enabled) return { status: "skipped", summary: 'The gates file sets "enabled": false.' };

  const [before, files] = await Promise.all([takeSnapshot(root, signal), listFiles(root, signal)]);
  const base = options.base || config.base;
  const changed = [
    ...new Set([...before.changed.keys(), ...(base ? await listCommittedChanges(root, base, signal) : [])]),
  ];
  const index = new ProjectIndex(root, files, changed, config.ignoreChanged);
  const { steps, skippedGates } = await planGates(config.gates, index);
  const uncovered = findUncoveredFiles(index, steps);
  // A change to the gates file may have weakened the gates that check it.
  const changeKind = before.changed.has(projectGatesFile) ? "uncommitted changes" : `changes since ${base}`;
  const configWarnings = changed.includes(projectGatesFile) ? [`${projectGatesFile} has ${changeKind}.`] : [];
  const createResult = (
    status: VerificationResult["status"],
    summary: string,
    stepResults: StepResult[] = [],
  ): VerificationResult => ({
    status,
    summary: uncovered.length > 0 ? `${summary} No gate checks ${formatPaths(uncovered)}.` : summary,
    uncovered: uncovered.slice(0, maxListedPaths),
    warnings: [...config.warnings, ...configWarnings],
    gates: [
      ...stepResults,
      ...steps
        .slice(stepResults.length)
        .map((step) => ({ id: step.gate.id, status: "not-run" as const, text: `not run ${describeStep(step)}` })),
      ...skippedGates.map(({ id, status, reason }) => ({ id, status, text: `not run ${id}: ${reason}` })),
    ],
  });
  if (env.CRATIS_HOOKS_GATE_DRYRUN === "1") return createResult("dry-run", "CRATIS_HOOKS_GATE_DRYRUN is set.");

  const stepResults = await runSteps(steps, root, config, options);
  if (stepResults.some(({ status }) => status === "failed"))
    return createResult("failed", "A gate failed.", stepResults);
  const modifiedPaths = steps.length > 0 ? await diffSnapshots(root, before, await takeSnapshot(root, signal)) : [];
  if (modifiedPaths.length > 0) return createResult("failed", describeConcurrentChanges(modifiedPaths), stepResults);
  if (skippedGates.some(({ status }) => status === "not-installed")) {
    return createResult("not-installed", "A gate needs a program that is not installed.", stepResults);
  }
  if (steps.length > 0 && uncovered.length > 0) {
    return createResult(
      "not-covered",
      `The gates that ran passed. More can be added in ${projectGatesFile}.`,
      stepResults,
    );
  }
  if (steps.length > 0) return createResult("passed", "Every gate that applies to the changes passed.", stepResults);
  if (changed.length === 0) {
    const hint = 'There are no uncommitted changes. To check commits, set "base" to a ref such as origin/main.';
    return createResult("no-applicable-gates", base ? `There are no changes since ${base}.` : hint);
  }
  return createResult(
    "no-applicable-gates",
    `No gate applies to the changes. Gates can be added in ${projectGatesFile}.`,
  );
}
