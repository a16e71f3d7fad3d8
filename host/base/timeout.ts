/** `setTimeout` replaces a longer delay with 1 ms. */
export const maxDelayMs: number = 2 ** 31 - 1;

/** Blocks the thread, for a short wait in synchronous code. */
export function sleepSync(delayMs: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
}

/** Settles as `promise` does, or rejects with `signal.reason` when `signal` aborts. Does not cancel `promise`. */
export function raceWithSignal<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  const { promise: result, resolve, reject } = Promise.withResolvers<Result>();
  const onAbort = (): void => reject(signal.reason);
  if (signal.aborted) onAbort();
  signal.addEventListener("abort", onAbort, { once: true });
  promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  return result;
}

/** Runs `operation`. After `timeoutMs`, aborts its signal and rejects with an error that starts with `subject`. */
export async function withTimeout<Result>(
  subject: string,
  timeoutMs: number,
  operation: (timeoutSignal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new Error(`${subject} timed out after ${timeoutMs} ms.`));
  using disposables = new DisposableStack();
  disposables.adopt(setTimeout(abort, Math.min(timeoutMs, maxDelayMs)), clearTimeout);
  return await raceWithSignal(Promise.try(operation, controller.signal), controller.signal);
}
