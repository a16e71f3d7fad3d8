import type { ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { toolboxName } from "../../plan/toolbox-declaration.ts";
import type { Statistics } from "../statistics.ts";
import { type Content, countChars } from "./result-hooks.ts";

/** Counts tool calls. A call through `cratis_tools` counts only for the tool that it names. */
export class ToolMeter {
  readonly #statistics: Statistics;
  readonly #startTimes = new Map<string, number>();
  readonly #forwardingCallIds = new Set<string>();

  constructor(statistics: Statistics) {
    this.#statistics = statistics;
  }

  recordCall({ toolName, toolCallId, input }: ToolCallEvent, isBlocked: boolean): void {
    if (!isBlocked && toolName === toolboxName && (input as { call?: string }).call) {
      this.#forwardingCallIds.add(toolCallId);
      return;
    }
    const counters = this.#statistics.getToolCounters(toolName);
    counters.calls++;
    if (isBlocked) counters.blocks++;
    else this.#startTimes.set(toolCallId, performance.now());
  }

  /** `content` is the tool's own part of the final result, and `endTime` the time at which the tool returned. */
  recordResult(event: ToolResultEvent, content: Content, endTime: number): void {
    const { toolName, toolCallId, parentToolCallId, isError } = event;
    if (this.#forwardingCallIds.delete(toolCallId)) return;
    const counters = this.#statistics.getToolCounters(toolName);
    counters.timeMs += endTime - (this.#startTimes.get(toolCallId) ?? endTime);
    this.#startTimes.delete(toolCallId);
    if (isError) counters.failures++;
    // The result of any other nested call goes to a script, and not to the model.
    if (!parentToolCallId || this.#forwardingCallIds.has(parentToolCallId)) counters.chars += countChars(content);
  }
}
