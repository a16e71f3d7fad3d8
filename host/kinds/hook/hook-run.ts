import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Entry } from "../../../manifest/types.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import type { Activation } from "../kind.ts";

/** One run of a command hook. */
export interface HookRun {
  planned: PlannedCapability<"hook">;
  activation: Activation;
  event: object;
  ctx: ExtensionContext;
  /** Aborted when the call is cancelled or the session ends. For a plain command, also at its timeout. */
  signal: AbortSignal;
  /** Called when a Claude Code hook has matched, before its command starts. */
  onMatch?(): void;
}

export const usesFilePlaceholder = ({ args = [], env = {} }: Pick<Entry<"hook">, "args" | "env">): boolean =>
  [...args, ...Object.values(env)].some((text) => text.includes("${file}"));

export function getHookTimeoutMs({ capability }: PlannedCapability<"hook">): number {
  const { timeoutMs, event, command, protocol } = capability;
  if (timeoutMs) return timeoutMs;
  // The user waits for these two events with nothing on the screen.
  if (protocol) return event === "input" ? 30_000 : event === "session_shutdown" ? 10_000 : 600_000;
  return event === "agent_before_settle" ? 600_000 : command ? 60_000 : 10_000;
}
