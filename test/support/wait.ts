import { setTimeout as sleep } from "node:timers/promises";

/** Polls `condition` and returns its first truthy value. Does not use Vitest, so the benchmark and the demo can call it. */
export async function waitUntil<Value>(condition: () => Value | Promise<Value>, { timeoutMs = 60_000 } = {}) {
  for (const deadline = performance.now() + timeoutMs; performance.now() < deadline; await sleep(10)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for: ${condition}`);
}
