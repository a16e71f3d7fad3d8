import type { SettleResult } from "../../api/modules.ts";
import { formatCount } from "../../base/format.ts";
import { addSettleHandler, type HookMessage } from "../../pi/settle.ts";
import { isUserPrompt } from "../../pi/user-prompt.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { Activation } from "../kind.ts";
import type { ActiveHook } from "./handler.ts";

/** Claude Code counts only the continuations since the last tool call. The total keeps such a loop finite. */
const claudeLimits = { consecutive: 8, total: 100 };

export const createHookMessage = (content: string, display: boolean): HookMessage => ({
  customType: "cratis-hook",
  content,
  display,
});

function isLimitReached(
  { maxContinuations, protocol }: Capability<"hook">,
  total: number,
  consecutive: number,
): boolean {
  if (maxContinuations !== undefined || !protocol) return total >= (maxContinuations ?? 3);
  return total >= claudeLimits.total || consecutive >= claudeLimits.consecutive;
}

/** Runs `hooks` before each run settles, and continues the run within each hook's limit. */
export function activateSettleHooks(hooks: ActiveHook[], { pi, ctx: startContext, runtime }: Activation): void {
  const counts = new Map<ActiveHook, { total: number; consecutive: number }>();
  pi.on("input", (event) => void (isUserPrompt(event) && counts.clear()));
  pi.on("tool_execution_start", () => {
    for (const count of counts.values()) count.consecutive = 0;
  });

  const waitForHooks = addSettleHandler(pi, startContext, async (event, ctx, { canContinue, signal }) => {
    const messages: HookMessage[] = [];
    const isContinuation = counts.values().some(({ total }) => total > 0);
    for (const hook of hooks) {
      if (signal.aborted || runtime.lifetime.signal.aborted) return [];
      const { id } = hook.capability;
      const result = (await hook.handler({ ...event, isContinuation }, ctx, signal)) as SettleResult | undefined;
      if (!result?.continue || signal.aborted) continue;
      const text = await runtime.toolHooks.prepareMessage(String(result.message ?? "The check failed."), ctx);
      const count = counts.get(hook) ?? { total: 0, consecutive: 0 };
      if (canContinue && !isLimitReached(hook.capability, count.total, count.consecutive)) {
        counts.set(hook, { total: count.total + 1, consecutive: count.consecutive + 1 });
        messages.push(createHookMessage(`[${id}] ${text}`, true));
        continue;
      }
      const cause = canContinue
        ? `after ${formatCount(count.total, "continuation")}`
        : "because Pi 0.73 cannot continue a run without a UI";
      runtime.reporter.notify(`${id} is unresolved ${cause}: ${text}`, "error");
    }
    if (messages.length === 0) counts.clear();
    return messages;
  });
  runtime.delayClose(waitForHooks);
}
