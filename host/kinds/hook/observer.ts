import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../base/json.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Content, countChars } from "../../runtime/tool-hooks/result-hooks.ts";
import { fileTools, type ToolEvent, targetPaths } from "../../shell/tool-calls.ts";
import type { MatchKey } from "./match.ts";

const countText = (value: unknown): number =>
  typeof value === "string"
    ? value.length
    : Array.isArray(value)
      ? countChars(value.filter(isRecord) as unknown as Content)
      : 0;

/** Returns the number of characters that a hook's `result` adds to the conversation. */
function countAddedChars(name: string, event: unknown, result: Record<string, unknown>): number {
  const { block, reason, content, message, context } = result;
  if (name === "tool_call") return block ? countText(reason) : 0;
  if (name === "tool_result") return Math.max(0, countText(content) - countText((event as ToolResultEvent).content));
  if (name === "agent_before_settle") return result.continue ? countText(message) : 0;
  return name === "before_agent_start" && isRecord(message) ? countText(message.content) : countText(context);
}

/** Records one event of one hook in the session's statistics and debug log. */
export class HookObserver {
  readonly #capability: Capability<"hook">;
  readonly #runtime: Runtime;
  readonly #event: unknown;
  readonly #startTime = performance.now();
  #state: "pending" | "skipped" | "started" | "failed" = "pending";

  constructor(capability: Capability<"hook">, runtime: Runtime, event: unknown) {
    this.#capability = capability;
    this.#runtime = runtime;
    this.#event = event;
  }

  recordMismatch(key: MatchKey): void {
    this.#state = "skipped";
    if (this.#runtime.debugLog) this.#log(`does not match "${key}": ${JSON.stringify(this.#capability.match?.[key])}`);
  }

  recordStart(): void {
    this.#state = "started";
    this.#log("matches");
  }

  recordFailure(): void {
    this.#state = "failed";
  }

  recordEnd(result: unknown): void {
    const { id, event: name } = this.#capability;
    const counters = this.#runtime.statistics.getCapabilityCounters(id);
    counters.timeMs += performance.now() - this.#startTime;
    if (this.#state === "pending") this.#log('does not match its Claude Code event, "matcher" or "if"');
    if (this.#state === "pending" || this.#state === "skipped") return;
    const fields = isRecord(result) ? result : {};
    const isFailed = this.#state === "failed";
    const isBlocked = Boolean(fields.block || fields.action === "handled" || (isFailed && fields.isError));
    counters.calls++;
    counters.failures += Number(isFailed);
    counters.blocks += Number(isBlocked);
    counters.chars += countAddedChars(name, this.#event, fields);
    if (isFailed) this.#log("failed");
    if (isBlocked) this.#log("blocked");
  }

  /** Names the tool and its `path` only: a command or another argument may contain a secret. */
  #log(decision: string): void {
    const { debugLog, workspace } = this.#runtime;
    if (!debugLog) return;
    const { id, event: name } = this.#capability;
    const call = name === "tool_call" || name === "tool_result" ? (this.#event as ToolEvent) : undefined;
    const isFileCall = call && fileTools.includes(call.toolName);
    const subject = [name, call?.toolName, isFileCall && targetPaths(call, workspace.config.cwd)[0]];
    debugLog(id, `${subject.filter(Boolean).join(" ")}: ${decision}`);
  }
}
