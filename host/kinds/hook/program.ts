import { isRecord } from "../../base/json.ts";
import { createPlaceholders } from "../../base/plugin-data.ts";
import { ignoreErrors } from "../../base/problems.ts";
import { expandVariables, listVariables, type Placeholders } from "../../base/variables.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import { spawnTree } from "../../process/process-tree.ts";
import { createOptionRedactor, redactResult } from "../../runtime/redact-errors.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { assertHookConsent } from "./consent-check.ts";

/** Output past this size is discarded, so that a program that never stops writing cannot exhaust the memory. */
const maxOutputChars = 16 * 2 ** 20;

/** Most hooks have ended by then, and starting a watchdog would take longer than they do. */
const watchdogDelayMs = 50;

export interface ProgramCall {
  command: string;
  args: string[];
  /** Written to standard input as JSON. */
  input: object;
  /** Variables to add before the hook's own `env`. */
  env?: NodeJS.ProcessEnv;
  placeholders?: Placeholders;
  cwd?: string;
  signal: AbortSignal;
}

export interface ProgramResult {
  code: number;
  stdout: string;
  stderr: string;
  /** Both streams, in the order of arrival. */
  output: string;
}

/** JSON is redacted by value, so that it stays valid. */
function redactProtocolOutput(planned: PlannedCapability<"hook">, stdout: string, input: object): string {
  if (!planned.capability.protocol) return stdout;
  const json: unknown = ignoreErrors(() => JSON.parse(stdout));
  return isRecord(json) ? JSON.stringify(redactResult(planned, json, input)) : redactResult(planned, stdout, input);
}

/** Runs a command hook's program. Throws if consent has ended, if it cannot start, or if a signal ends it. */
export async function runProgram(
  planned: PlannedCapability<"hook">,
  runtime: Runtime,
  { command, args, input, signal, ...call }: ProgramCall,
): Promise<ProgramResult> {
  const { capability } = planned;
  const { config } = runtime.workspace;
  await assertHookConsent(planned, runtime);
  const placeholders = { ...createPlaceholders(capability, config), ...call.placeholders };
  const env = { ...runtime.env, ...call.env };
  for (const [name, text] of Object.entries(capability.env ?? {})) {
    env[name] = expandVariables(text, {
      subject: `"env.${name}" of ${capability.id}`,
      placeholders,
      environment: runtime.env,
    });
  }
  const cwd = call.cwd ?? config.projectRoot;
  const keepsDescendants = capability.protocol !== undefined;
  const program = await spawnTree(command, args, { cwd, env, signal, watchdogDelayMs, keepsDescendants });
  const texts = { stdout: "", stderr: "", output: "" };
  const readStream = async (name: "stdout" | "stderr"): Promise<void> => {
    for await (const chunk of program[name].setEncoding("utf8")) {
      if (texts.output.length >= maxOutputChars) continue;
      texts[name] += chunk;
      texts.output += chunk;
    }
  };
  program.stdin.end(`${JSON.stringify(input)}\n`);
  const [exit] = await runtime.lifetime.track(Promise.all([program.ended, readStream("stdout"), readStream("stderr")]));
  signal.throwIfAborted();
  if (exit.code === null) throw new Error(`"${capability.command}" was ended by ${exit.signal}.`);
  const stdout = redactProtocolOutput(planned, texts.stdout, input);
  if (exit.code === 0) return { ...texts, code: 0, stdout };
  const redactor = createOptionRedactor(planned, listVariables(...Object.values(capability.env ?? {})));
  const { stderr, output } = texts;
  return { code: exit.code, stdout, stderr: redactor.redactText(stderr), output: redactor.redactText(output) };
}
