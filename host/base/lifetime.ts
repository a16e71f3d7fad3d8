import { setMaxListeners } from "node:events";
import { withTimeout } from "./timeout.ts";

/** Long enough to send a child process SIGTERM, wait, and send SIGKILL. */
export const shutdownTimeoutMs = 7000;

interface Cleanup {
  /** Names the cleanup in its timeout error. */
  subject: string;
  run(reason: unknown): unknown;
  timeoutMs: number;
}

/** Owns a session's running operations and cleanups. */
export class Lifetime {
  readonly #controller = new AbortController();
  readonly #cleanups: Cleanup[] = [];
  readonly #operations = new Set<Promise<unknown>>();
  #closing: Promise<unknown[]> | undefined;

  /** Aborts when `close` is called. */
  readonly signal: AbortSignal = this.#controller.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  /** Calls `run` during `close`, or after it if it has already been called. */
  defer(subject: string, run: Cleanup["run"], timeoutMs: number = shutdownTimeoutMs): void {
    this.#cleanups.push({ subject, run, timeoutMs });
    if (this.#closing) this.#closing = this.#closing.then(() => this.#runCleanups(undefined));
  }

  /** Makes `close` wait for `operation`, for at most `shutdownTimeoutMs`. */
  track<Result>(operation: Promise<Result>): Promise<Result> {
    this.#operations.add(operation);
    return operation.finally(() => this.#operations.delete(operation));
  }

  /** Aborts `signal`, waits for the tracked operations, and runs every cleanup in reverse order. Returns their errors. */
  close(reason?: unknown): Promise<unknown[]> {
    this.#closing ??= this.#close(reason);
    return this.#closing;
  }

  async #close(reason: unknown): Promise<unknown[]> {
    this.#controller.abort(new Error("The session has ended."));
    const waitForOperations = (): Promise<unknown> => Promise.allSettled(this.#operations);
    await withTimeout("Running operations", shutdownTimeoutMs, waitForOperations).catch(() => undefined);
    return this.#runCleanups(reason);
  }

  async #runCleanups(reason: unknown): Promise<unknown[]> {
    const errors: unknown[] = [];
    for (const { subject, run, timeoutMs } of this.#cleanups.splice(0).reverse()) {
      await withTimeout(subject, timeoutMs, () => run(reason)).catch((error: unknown) => errors.push(error));
    }
    return errors;
  }
}
