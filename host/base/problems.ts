import { existsSync } from "node:fs";

/** The codes are public API. docs/problems.md describes each one. */
export const problemCodes = [
  "unreadable-file",
  "unwritable-cache",
  "file-too-large",
  "invalid-json",
  "invalid-front-matter",
  "invalid-value",
  "unknown-key",
  "duplicate-key",
  "unknown-profile",
  "unknown-capability",
  "missing-plugin",
  "source-not-installed",
  "missing-file",
  "outside-repository",
  "outside-plugin",
  "duplicate-name",
  "tool-name-taken",
  "needs-consent",
  "consent-store",
  "stale-types",
  "over-budget",
  "capability-failed",
  "internal-error",
  "unsupported-component",
  "questionable-setting",
] as const;

type ProblemCode = (typeof problemCodes)[number];

export type Severity = "error" | "warning";

/** `validate` fails on these only with `--strict`. Every other code is an error. */
const warningCodes: ProblemCode[] = ["unsupported-component", "questionable-setting"];

export const getSeverity = ({ code }: Pick<Problem, "code">): Severity =>
  warningCodes.includes(code) ? "warning" : "error";

export interface SourceLocation {
  file: string;
  line?: number;
}

export interface Problem extends SourceLocation {
  code: ProblemCode;
  cause: string;
  fix: string;
}

/** Omits the severity, for a notice, to which Pi adds "Warning:" itself. */
export const formatProblemNotice = ({ code, file, line, cause, fix }: Problem): string =>
  `${file}${line ? `:${line}` : ""}: ${cause} ${fix} [${code}]`;

export const formatProblem = (problem: Problem): string =>
  formatProblemNotice(
    getSeverity(problem) === "warning" ? { ...problem, cause: `warning: ${problem.cause}` } : problem,
  );

export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(formatProblem(problem));
    this.problem = problem;
  }
}

/** `pi update` deletes the chunks that a running Pi has yet to import, and `/reload` keeps those that it has imported. */
export const isOutdatedBuildError = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException | undefined)?.code === "ERR_MODULE_NOT_FOUND" &&
  !existsSync(new URL(import.meta.url));

export function messageOf(error: unknown): string {
  if (isOutdatedBuildError(error)) return "@cratis/pi was updated while Pi was running. Quit Pi and start it again.";
  return error instanceof Error ? error.message : String(error);
}

/** Ends `text` with exactly one full stop. */
export const toSentence = (text: string): string => `${text.trim().replace(/\.$/, "")}.`;

/** Returns the problem of a `ProblemError`, or converts any other `error` to a problem located at `file`. */
export function toProblem(error: unknown, file: string): Problem {
  if (error instanceof ProblemError) return error.problem;
  if (typeof (error as NodeJS.ErrnoException | undefined)?.errno === "number") {
    const cause = toSentence(`The file cannot be read: ${messageOf(error)}`);
    return { code: "unreadable-file", file, cause, fix: "Check that it exists and that you have read permission." };
  }
  const cause = toSentence(`Unexpected error while loading this path: ${messageOf(error)}`);
  return { code: "internal-error", file, cause, fix: "If its content is valid, report this as a bug in @cratis/pi." };
}

/** Returns the result of `read`. If it throws, appends one problem to `problems` and returns `undefined`. */
export function collectProblem<Result>(problems: Problem[], file: string, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    problems.push(toProblem(error, file));
    return undefined;
  }
}

/** Returns the result of `read`, or `undefined` if it throws. */
export function ignoreErrors<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
