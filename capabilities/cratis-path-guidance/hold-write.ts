import { type Context, type HookModule, touchedFiles } from "@cratis/pi";
import type { Options } from "./manifest.types.ts";
import { rulesHeading, takePendingRules } from "./pending-rules.ts";

/** Below the host's size limit for a block reason, which would replace the rules with a preview. */
const maxRuleChars = 30_000;

/** The id of the assistant message in which each rule last held a write, by rule id. */
const createHoldState = (): Map<string, string | undefined> => new Map();

function getAssistantMessageId({ pi }: Context): string | undefined {
  const branch = pi.sessionManager.getBranch();
  return branch.findLast((entry) => entry.type === "message" && entry.message.role === "assistant")?.id;
}

const holdFirstWrite: HookModule<"tool_call", Options["deliver/before-write"]> = async (event, context) => {
  // The result of a nested call goes to a script, and the model may never see it.
  if (context.options.delivery !== "before-write" || event.parentToolCallId) return;
  const files = await touchedFiles(event, context);
  const { matchingIds, pending } = takePendingRules(files, context);
  const holds = context.state(createHoldState);
  if (pending.length === 0 && !matchingIds.some((id) => holds.has(id))) return;
  const messageId = getAssistantMessageId(context);
  const title = `${rulesHeading} ${files[0]} was not changed. Repeat the call so that it follows the rules`;
  if (pending.length === 0) {
    // The model wrote this call before it saw the rules that held another call of the same message.
    const isHeld = messageId !== undefined && matchingIds.some((id) => holds.get(id) === messageId);
    return isHeld ? { block: true, reason: `${title} in the earlier result.` } : undefined;
  }
  let reason = `${title} below.\n`;
  for (const [index, { id, text }] of pending.entries()) {
    holds.set(id, messageId);
    // A rule that is left out holds the repeated call.
    if (index > 0 && reason.length + text.length > maxRuleChars) continue;
    reason += `\n${text}`;
    context.recordDelivery(id, text.length);
  }
  return { block: true, reason };
};

export default holdFirstWrite;
