import type { ExtensionContext, InputEventResult } from "@earendil-works/pi-coding-agent";
import type { HookMessage } from "../../../pi/settle.ts";
import type { Activation } from "../../kind.ts";
import { createHookMessage } from "../continuations.ts";
import type { ActiveHook } from "../handler.ts";

/**
 * Runs Claude Code's `SessionStart` and `UserPromptSubmit` hooks. Their context becomes a hidden message, so the system
 * prompt and the provider's cache of it stay as they are.
 */
export function activateContextHooks(hooks: ActiveHook[], { pi, ctx, startEvent, runtime }: Activation): void {
  /** Returns the hooks' message, and the result of a hook that has blocked the prompt. */
  async function runHooks(name: string, event: unknown, eventContext: ExtensionContext) {
    const texts: string[] = [];
    for (const { capability, handler } of hooks.filter((hook) => hook.capability.event === name)) {
      const result = (await handler(event, eventContext)) as (InputEventResult & { context?: string }) | undefined;
      if (result?.action === "handled") return { block: result };
      if (!result?.context) continue;
      texts.push(`[${capability.id}] ${await runtime.toolHooks.prepareMessage(result.context, eventContext)}`);
    }
    return { message: texts.length > 0 ? createHookMessage(texts.join("\n\n"), false) : undefined };
  }

  async function runStartHooks(event: unknown, eventContext: ExtensionContext): Promise<void> {
    const { message } = await runHooks("session_start", event, eventContext);
    if (message && !runtime.lifetime.signal.aborted) pi.sendMessage(message, { triggerTurn: false });
  }

  // The first prompt waits for these hooks; Pi's start does not.
  const started = runStartHooks(startEvent, ctx);
  pi.on("session_compact", runStartHooks);

  let promptMessage: HookMessage | undefined;
  pi.on("input", async (event, eventContext) => {
    await started;
    const { block, message } = await runHooks("input", event, eventContext);
    promptMessage = eventContext.isIdle() ? message : undefined;
    if (message && !promptMessage) pi.sendMessage(message, { deliverAs: event.streamingBehavior ?? "steer" });
    return block;
  });
  pi.on("before_agent_start", async () => {
    await started;
    const message = promptMessage;
    promptMessage = undefined;
    return { message };
  });
}
