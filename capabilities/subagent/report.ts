import { writeFileSync } from "node:fs";
import { createOutputPath, truncateText } from "@cratis/pi";
import type { AgentRun } from "./registry.ts";

export type RunMode = "single" | "parallel" | "chain";

/** Shared by the answers of one report, so that the host's size limit does not cut off the last ones. */
const maxReportLength = 30_000;

function formatUsage({ usage: { turns, input, output, cost } }: AgentRun): string[] {
  if (turns === 0) return [];
  const price = cost > 0 ? [`$${cost.toFixed(4)}`] : [];
  return [`${turns} ${turns === 1 ? "turn" : "turns"}`, `↑${input} ↓${output}`, ...price];
}

/** Formats one line of live progress. */
export const formatProgress = (run: AgentRun): string =>
  [`#${run.id} ${run.agent}: ${run.status}`, ...formatUsage(run), ...(run.activity ? [run.activity] : [])].join(" · ");

function truncateAnswer(answer: string, maxAnswerLength: number): string {
  if (answer.length <= maxAnswerLength) return answer;
  const file = createOutputPath("md");
  writeFileSync(file, answer, { mode: 0o600, flag: "wx" });
  return `${truncateText(answer, maxAnswerLength)}\n[Truncated at ${maxAnswerLength} of ${answer.length} characters. The full answer is in ${file}]`;
}

export function formatOutcome({ agent, status, output, error }: AgentRun, maxLength = maxReportLength): string {
  if (status === "done") return truncateAnswer(output, maxLength) || `Agent "${agent}" completed with empty output.`;
  const outcome = status === "stopped" ? `was stopped. ${error}` : `failed. ${error}`;
  return `Agent "${agent}" ${outcome}${output && `\n\nLast output:\n${truncateAnswer(output, maxLength)}`}`;
}

function formatParallelReport(runs: AgentRun[]): string {
  const maxLength = Math.floor(maxReportLength / runs.length);
  const sections = runs.map((run) => `## ${formatProgress(run)}\n${formatOutcome(run, maxLength)}`);
  const successCount = runs.filter(({ status }) => status === "done").length;
  return [`${successCount} of ${runs.length} tasks succeeded.`, ...sections].join("\n\n");
}

/** Formats the tool result for the model. */
export function formatReport(mode: RunMode, runs: AgentRun[]): string {
  if (mode === "parallel") return formatParallelReport(runs);
  const startedRuns = runs.filter(({ status }) => status !== "skipped");
  const lastRun = startedRuns.at(-1) as AgentRun;
  const isChainStopped = mode === "chain" && lastRun.status !== "done";
  return (
    (isChainStopped ? `The chain stopped at step ${startedRuns.length} of ${runs.length}: ` : "") +
    formatOutcome(lastRun)
  );
}
