import { setTimeout } from "node:timers/promises";
import { raceWithSignal } from "@cratis/pi";
import { createCancelledError } from "./errors.ts";

/** Rejects with a `cancelled` error when `signal` aborts. `pending` continues, because other callers may await it. */
export function raceWithCancellation<Result>(pending: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  if (!signal) return pending;
  return raceWithSignal(pending, signal).catch((error: unknown) => {
    throw signal.aborted && error === signal.reason ? createCancelledError() : error;
  });
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export const sleepUnlessAborted = (ms: number, signal?: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => undefined);

/** Waits until all of `pending` have settled, or for at most `ms`. */
export const waitUntilSettled = (ms: number, pending: Iterable<unknown>): Promise<unknown> =>
  raceWithSignal(Promise.allSettled(pending), AbortSignal.timeout(ms)).catch(() => undefined);

/** Clamps a tool's `timeout_s` to between 1 and 600 seconds. */
export const clampWaitSeconds = (requestedSeconds = 600): number => Math.min(Math.max(requestedSeconds, 1), 600);
