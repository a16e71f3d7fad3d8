import { ignoreErrors, messageOf, ProblemError } from "../base/problems.ts";
import { Redactor } from "../base/redactor.ts";
import { expandVariables, listVariables } from "../base/variables.ts";
import { isWriteOnly } from "../plan/option-values.ts";
import type { PlannedCapability } from "../plan/plan.ts";

function listScalars(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(listScalars) : [];
}

/** Returns a redactor for `variableNames`, the variables that the options name, and the `writeOnly` options. */
export function createOptionRedactor(
  { capability, options }: PlannedCapability,
  variableNames: string[] = [],
): Redactor {
  const texts = Object.values(options).filter((value) => typeof value === "string");
  const redactor = new Redactor([...variableNames, ...listVariables(...texts)]);
  for (const [name, value] of Object.entries(options)) {
    if (!isWriteOnly(capability, name)) continue;
    const expanded = typeof value === "string" ? ignoreErrors(() => expandVariables(value, { subject: name })) : value;
    for (const text of listScalars(expanded)) redactor.addValue(text, `<${name}>`);
  }
  return redactor;
}

/** Calls a module's code, and rethrows its error without the values of `createOptionRedactor`. */
export async function runWithRedactedErrors<Result>(
  planned: PlannedCapability,
  run: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await run();
  } catch (error) {
    // The host creates these, and callers read their `problem`.
    if (error instanceof ProblemError) throw error;
    const message = createOptionRedactor(planned).redactText(messageOf(error));
    // The new error has no `cause`, whose message and stack would contain the value.
    throw message === messageOf(error) ? error : new Error(message);
  }
}

/** Returns a module's `result` without the values of `createOptionRedactor`, except those that its `input` has. */
export const redactResult = <Result>(planned: PlannedCapability, result: Result, input?: unknown): Result =>
  result && createOptionRedactor(planned).redactResult(result, input);
