import { type CommandModule, confirmInPages, truncateText } from "@cratis/pi";
import { getBlockedCalls } from "./blocked-calls.ts";

const maxShownLength = 4000;

/** Escapes control characters, with which a command could hide part of itself in the terminal. */
function formatForDialog(text: string): string {
  const visibleText = text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, encodeURIComponent);
  const omittedCount = visibleText.length - maxShownLength;
  return truncateText(visibleText, maxShownLength) + (omittedCount > 0 ? `\n[${omittedCount} more characters]` : "");
}

const allowOnce: CommandModule = async (_args, context) => {
  const { pi, piApi } = context;
  if (!pi?.hasUI || !piApi)
    throw new Error("/allow-once needs the interactive Pi session in which a call was blocked.");
  const blockedCalls = getBlockedCalls(context);
  const call = blockedCalls.latest;
  if (!call) return "There is no blocked call to allow.";
  const isConfirmed = await confirmInPages(
    pi,
    "Allow this call once?",
    formatForDialog(`${call.cause}\n\n${call.text}`),
  );
  if (!isConfirmed) return "The call stays blocked.";
  blockedCalls.allow(call);
  piApi.sendUserMessage("I allowed the last blocked call, once. Repeat it with exactly the same arguments.", {
    deliverAs: "steer",
  });
  return undefined;
};

export default allowOnce;
