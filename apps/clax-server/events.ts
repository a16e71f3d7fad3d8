import { EventEmitter } from "node:events";
import type { Change } from "../../capabilities/clax/protocol/wire.ts";

/**
 * Publishes changes to viewers and notifies sessions' long polls. Transactions are synchronous and events are emitted
 * in a microtask, so a listener never observes or joins an uncommitted transaction.
 */
export class EventBus {
  readonly #emitter = new EventEmitter().setMaxListeners(0);
  #isClosed = false;

  publish(change: Change): void {
    this.#emitDeferred("change", change);
  }

  /** Returns the unsubscribe function. */
  subscribe(listener: (change: Change) => void): () => void {
    this.#emitter.on("change", listener);
    return () => this.#emitter.off("change", listener);
  }

  notifySession(sessionId: string): void {
    this.#emitDeferred(`wake ${sessionId}`);
  }

  hasPendingPoll(sessionId: string): boolean {
    return this.#emitter.listenerCount(`wake ${sessionId}`) > 0;
  }

  /** Calls `attempt` now and on each notification of `sessionId`, until it returns a value, times out or is aborted. */
  async poll<T>(
    sessionId: string,
    timeoutSeconds: number,
    signal: AbortSignal,
    attempt: () => T | undefined,
  ): Promise<T | undefined> {
    const deadline = performance.now() + timeoutSeconds * 1000;
    let result = attempt();
    while (result === undefined && (await this.#waitForNotification(sessionId, deadline - performance.now(), signal)))
      result = attempt();
    return result;
  }

  /** Completes all pending polls, for shutdown. */
  close(): void {
    this.#isClosed = true;
    this.#emitter.emit("close");
  }

  #emitDeferred(name: string, change?: Change): void {
    queueMicrotask(() => this.#emitter.emit(name, change));
  }

  async #waitForNotification(sessionId: string, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    if (timeoutMs <= 0 || signal.aborted || this.#isClosed) return false;
    return new Promise((resolve) => {
      const finish = (isNotified: boolean): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", cancel);
        this.#emitter.off(`wake ${sessionId}`, onNotification).off("close", cancel);
        resolve(isNotified);
      };
      const onNotification = (): void => finish(true);
      const cancel = (): void => finish(false);
      const timer = setTimeout(cancel, Math.ceil(timeoutMs));
      signal.addEventListener("abort", cancel);
      this.#emitter.on(`wake ${sessionId}`, onNotification).on("close", cancel);
    });
  }
}
