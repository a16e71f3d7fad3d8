import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Lifetime } from "../../../host/base/lifetime.ts";
import { raceWithSignal, withTimeout } from "../../../host/base/timeout.ts";

const waitForever = () => new Promise(() => {});

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("close waits 7 s for a tracked operation, and then runs the cleanups", async () => {
  const lifetime = new Lifetime();
  const cleanup = vi.fn();
  void lifetime.track(waitForever());
  lifetime.defer("Cleanup", cleanup);

  const closing = lifetime.close("quit");
  await vi.advanceTimersByTimeAsync(6999);
  expect(lifetime.signal.aborted).toBe(true);
  expect(cleanup).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);

  expect(cleanup).toHaveBeenCalledExactlyOnceWith("quit");
  expect(await closing).toEqual([]);
});

test("each cleanup has its own timeout, and the next one runs after it", async () => {
  const lifetime = new Lifetime();
  const lastCleanup = vi.fn();
  lifetime.defer("Last", lastCleanup);
  lifetime.defer("Second", waitForever, 20_000);
  lifetime.defer("First", waitForever);

  const closing = lifetime.close();
  await vi.advanceTimersByTimeAsync(26_999);
  expect(lastCleanup).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);

  expect(lastCleanup).toHaveBeenCalledOnce();
  expect((await closing).map(({ message }) => message)).toEqual([
    "First timed out after 7000 ms.",
    "Second timed out after 20000 ms.",
  ]);
});

test("withTimeout clears its timer when the operation returns or throws", async () => {
  expect(await withTimeout("Operation", 1000, () => "result")).toBe("result");
  await expect(withTimeout("Operation", 1000, () => JSON.parse("{"))).rejects.toThrow(SyntaxError);

  expect(vi.getTimerCount()).toBe(0);
});

test("raceWithSignal rejects with the reason of a signal that is already aborted", async () => {
  await expect(raceWithSignal(Promise.resolve(), AbortSignal.abort(new Error("Cancelled")))).rejects.toThrow(
    "Cancelled",
  );
});
