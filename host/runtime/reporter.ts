import { dirname } from "node:path";
import type { NoticeLevel } from "../api/context.ts";
import {
  formatProblemNotice,
  isOutdatedBuildError,
  messageOf,
  type Problem,
  ProblemError,
  toProblem,
  toSentence,
} from "../base/problems.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { getModulePath } from "./modules.ts";

export type Notify = (message: string, level: NoticeLevel) => void;

/** Shows a session's messages and problems to the user. */
export class Reporter {
  /** The problems reported since planning. */
  readonly problems: Problem[] = [];
  readonly #notify: Notify;
  readonly #sessionSignal: AbortSignal;
  readonly #shownMessages = new Set<string>();

  constructor(notify: Notify, sessionSignal: AbortSignal) {
    this.#notify = notify;
    this.#sessionSignal = sessionSignal;
  }

  /** Shows `message` unless it has been shown before. Returns whether it was shown now. */
  notifyOnce(message: string, level: NoticeLevel = "info"): boolean {
    if (this.#shownMessages.has(message)) return false;
    this.#shownMessages.add(message);
    this.#notify(message, level);
    return true;
  }

  notify(message: string, level: NoticeLevel): void {
    this.#notify(message, level);
  }

  reportProblem(problem: Problem): void {
    if (this.notifyOnce(formatProblemNotice(problem), "warning")) this.problems.push(problem);
  }

  /**
   * After the session has ended, an error is usually caused by the abort. It is then reported only if it is a
   * `ProblemError`, or if the capability is meant to run `duringShutdown`.
   */
  reportFailure(planned: PlannedCapability, error: unknown, { duringShutdown = false } = {}): void {
    if (error instanceof ProblemError) this.reportProblem(error.problem);
    else if (isOutdatedBuildError(error)) this.notifyOnce(messageOf(error), "error");
    else if (duringShutdown || !this.#sessionSignal.aborted) this.reportProblem(createFailureProblem(planned, error));
  }

  /** Returns the result of `read`. If it throws, reports a problem with `file` and returns undefined. */
  tryRead<Result>(file: string, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      this.reportProblem(toProblem(error, file));
      return undefined;
    }
  }

  /** Calls `operation` for each of `capabilities`. An error is reported for that capability, and the loop continues. */
  tryEach<Planned extends PlannedCapability>(capabilities: Planned[], operation: (planned: Planned) => void): void {
    for (const planned of capabilities) {
      try {
        operation(planned);
      } catch (error) {
        this.reportFailure(planned, error);
      }
    }
  }
}

function createFailureProblem({ capability, plugin }: PlannedCapability, error: unknown): Problem {
  const { id, origin, source, boundary } = capability;
  const isStoreDamaged =
    plugin.pinnedId && boundary && (error as NodeJS.ErrnoException | undefined)?.path?.startsWith(boundary);
  const repair = isStoreDamaged
    ? `Delete ${dirname(boundary)} and run /cratis install`
    : "Correct the error and run /reload";
  return {
    code: "capability-failed",
    file: origin === "packaged" ? source : getModulePath(capability),
    cause: toSentence(`${id} failed: ${messageOf(error)}`),
    fix: `${repair}, or disable the capability with /cratis disable ${id}.`,
  };
}
