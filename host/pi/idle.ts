import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isTerminal } from "./terminal.ts";

/** Pi 0.73 has no event for a failed compaction, so a compaction is assumed to have ended after this time. */
const compactionTimeoutMs = 180_000;

/** Pi has no event for the end of its start, and the terminal UI may have no initial prompt to wait for. */
const startTimeoutMs = 3_000;

/** Returns a predicate: whether Pi may still send its command-line prompt, which fails if a turn is running. */
function watchFirstPrompt(pi: ExtensionAPI, ctx: ExtensionContext): () => boolean {
  const timeoutMs = !ctx.hasUI ? Number.POSITIVE_INFINITY : isTerminal(ctx) ? startTimeoutMs : 0;
  let deadline = ctx.isIdle() ? Date.now() + timeoutMs : 0;
  pi.on("agent_start", () => {
    deadline = 0;
  });
  return () => Date.now() < deadline;
}

/**
 * Returns a predicate: whether a message can start a turn now. Pi 0.73 reports itself idle during a compaction, but
 * would neither show nor store that turn.
 */
export function watchIdle(pi: ExtensionAPI, ctx: ExtensionContext): () => boolean {
  const awaitsPrompt = watchFirstPrompt(pi, ctx);
  const isIdle = (): boolean => ctx.isIdle() && !awaitsPrompt();
  if ((ctx as Partial<ExtensionContext>).mode) return isIdle;
  let compaction: { signal: AbortSignal; deadline: number } | undefined;
  const clearCompaction = (): void => {
    compaction = undefined;
  };
  pi.on("session_before_compact", ({ signal }) => {
    compaction = { signal, deadline: Date.now() + compactionTimeoutMs };
  });
  pi.on("session_compact", clearCompaction);
  pi.on("agent_start", clearCompaction);
  return () => isIdle() && (!compaction || compaction.signal.aborted || Date.now() > compaction.deadline);
}
