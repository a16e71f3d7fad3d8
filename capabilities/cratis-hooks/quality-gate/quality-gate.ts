import { type BaseContext, messageOf, type ToolResult } from "@cratis/pi";
import type { Arguments } from "../manifest.types.ts";
import { type VerificationResult, verifyChanges } from "./verify.ts";

const defaultTimeoutSeconds = 300;
const maxTimeoutSeconds = 600;

export function getTimeoutSeconds({
  CRATIS_HOOKS_GATE_TIMEOUT_SECONDS: configuredValue = "",
}: NodeJS.ProcessEnv): number {
  const seconds = Number.parseInt(configuredValue, 10);
  return Number.isNaN(seconds) ? defaultTimeoutSeconds : Math.min(Math.max(seconds, 1), maxTimeoutSeconds);
}

function toToolResult({ status, summary, gates = [], uncovered = [], warnings = [] }: VerificationResult): ToolResult {
  const headline = `${status === "passed" ? "Verified" : `Not verified (${status})`}. ${summary}`;
  return {
    content: [{ type: "text", text: [headline, ...gates.map(({ text }) => text), ...warnings].join("\n") }],
    details: { status, uncovered, gates: gates.map(({ id, status }) => ({ id, status })) },
    isError: status === "failed",
  };
}

export default async function runQualityGate(
  { timeoutSeconds = getTimeoutSeconds(process.env), base }: Arguments["quality-gate"],
  { cwd, env, progress, signal: callSignal }: BaseContext,
): Promise<ToolResult> {
  callSignal.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const createAbortHandler = (reason: string) => (): void => controller.abort(new Error(reason));
  const timer = setTimeout(
    createAbortHandler(`The quality gate timed out after ${timeoutSeconds} s.`),
    timeoutSeconds * 1000,
  );
  callSignal.addEventListener("abort", createAbortHandler("The quality gate was cancelled."));
  try {
    return toToolResult(await verifyChanges({ cwd, base, env, signal, progress }));
  } catch (error) {
    return toToolResult({ status: "failed", summary: messageOf(signal.aborted ? signal.reason : error) });
  } finally {
    clearTimeout(timer);
  }
}
