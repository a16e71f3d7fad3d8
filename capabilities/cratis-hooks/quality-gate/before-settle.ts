import type { Context, HookModule } from "@cratis/pi";
import type { Options } from "../manifest.types.ts";
import type { VerificationResult } from "./verify.ts";

const writingTools = ["write", "edit", "bash", "powershell", "codemode", "subagent"];

/** An answer to a question does not trigger a build, although the user may have uncommitted changes. */
function mayHaveChangedFiles({ pi }: Context): boolean {
  const messages = pi.sessionManager.getBranch().flatMap((entry) => (entry.type === "message" ? entry.message : []));
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "user") + 1)
    .some((message) => message.role === "toolResult" && writingTools.includes(message.toolName));
}

const runGateBeforeSettle: HookModule<"agent_before_settle", Options["quality-gate/before-settle"]> = async (
  { isContinuation },
  context,
) => {
  if (!context.options.runBeforeSettle || !(isContinuation || mayHaveChangedFiles(context))) return;
  const { default: runQualityGate } = await import("./quality-gate.ts");
  const { content, details } = await runQualityGate({}, context);
  const { status, gates = [], uncovered = [] } = details as VerificationResult;
  const message = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  // The model cannot fix a missing repository or program by working on.
  if (gates.some((gate) => gate.status === "failed")) return { continue: true, message };
  if (status === "failed" || status === "not-installed" || uncovered.length > 0) context.notify(message, "warning");
  return undefined;
};

export default runGateBeforeSettle;
