import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { messageOf, spawnTree } from "@cratis/pi";
import type { GateStep } from "./plan.ts";

export interface StepOptions {
  root: string;
  /** Receives the step's complete output. */
  logFile: string;
  maxOutputLines: number;
  env: NodeJS.ProcessEnv;
  /** Aborts the step. `signal.reason` becomes the step's error. */
  signal: AbortSignal;
  progress(message: string): void;
}

export interface StepResult {
  id: string;
  status: "passed" | "failed";
  /** The command and its duration. For a failure, also the error and the last lines of output. */
  text: string;
}

const progressIntervalMs = 1000;
const maxTailLength = 16_000;

export const describeStep = ({ gate, command, directory }: GateStep): string =>
  `${gate.id}: ${command.map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word))).join(" ")} (in ${directory})`;

const getLastLines = (output: string, lineCount: number): string =>
  stripVTControlCharacters(output).trimEnd().split(/\r?\n/).slice(-lineCount).join("\n");

/** Throws unless the command exits with code 0 before its timeout. */
async function executeCommand(
  step: GateStep,
  options: StepOptions,
  onOutput: (text: string) => Promise<void>,
): Promise<void> {
  const { id, timeoutSeconds, timeoutHint = "" } = step.gate;
  const [program = "", ...args] = step.command;
  const timeoutSignal = timeoutSeconds ? AbortSignal.timeout(timeoutSeconds * 1000) : undefined;
  const signal = timeoutSignal ? AbortSignal.any([options.signal, timeoutSignal]) : options.signal;
  const tree = await spawnTree(program, args, { cwd: join(options.root, step.directory), env: options.env, signal });
  const readOutput = async (output: Readable): Promise<void> => {
    for await (const text of output.setEncoding("utf8")) await onOutput(text);
  };
  tree.stdin.end();
  const [exit] = await Promise.all([tree.ended, readOutput(tree.stdout), readOutput(tree.stderr)]).finally(tree.end);
  // A command may exit with code 0 on SIGTERM, so check the signals first.
  options.signal.throwIfAborted();
  if (timeoutSignal?.aborted)
    throw new Error(`Gate "${id}" timed out after ${timeoutSeconds} s. ${timeoutHint}`.trim());
  if (exit.code !== 0) throw new Error(`Gate "${id}" ended with ${exit.signal ?? `exit code ${exit.code}`}.`);
}

export async function runStep(step: GateStep, options: StepOptions): Promise<StepResult> {
  const { logFile, maxOutputLines, progress } = options;
  const { id } = step.gate;
  const title = describeStep(step);
  const startTime = performance.now();
  const formatElapsed = (): string => `${((performance.now() - startTime) / 1000).toFixed(1)} s`;
  let tail = "";
  progress(title);
  const progressTimer = setInterval(
    () => progress(`${title}, ${formatElapsed()}\n${getLastLines(tail, 1)}`),
    progressIntervalMs,
  );
  try {
    await executeCommand(step, options, (text) => {
      // The slice can start inside a surrogate pair.
      tail = (tail + text).slice(-maxTailLength).toWellFormed();
      return appendFile(logFile, text);
    });
    return { id, status: "passed", text: `passed ${title}, ${formatElapsed()}` };
  } catch (error) {
    const output = tail ? [getLastLines(tail, maxOutputLines), `The full output is in ${logFile}`] : [];
    return {
      id,
      status: "failed",
      text: [`FAILED ${title}, ${formatElapsed()}`, messageOf(error), ...output].join("\n"),
    };
  } finally {
    clearInterval(progressTimer);
  }
}
