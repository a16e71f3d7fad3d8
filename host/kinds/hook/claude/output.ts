import { isRecord } from "../../../base/json.ts";
import { ignoreErrors } from "../../../base/problems.ts";
import type { ProgramResult } from "../program.ts";

/** What a hook's exit code and output ask for. Each event applies the members that it supports. */
export interface Decision {
  blockReason?: string;
  /** Set if the user must confirm the call. */
  question?: string;
  /** Set for `"continue": false`. */
  stopReason?: string;
  systemMessage?: string;
  additionalContext?: string;
  /** Standard output that is not JSON. */
  plainText?: string;
  updatedInput?: Record<string, unknown>;
  updatedOutput?: unknown;
}

const toText = (value: unknown): string | undefined => (typeof value === "string" && value.trim()) || undefined;

/** Throws if the hook failed: it has an exit code other than 0 and 2 and no JSON output, or its JSON is malformed. */
export function parseOutput({ code, stdout, stderr }: Omit<ProgramResult, "output">): Decision {
  const text = stdout.trim();
  const json: unknown = ignoreErrors(() => JSON.parse(text));
  if (!isRecord(json) && code !== 2) {
    if (code !== 0) throw new Error(`The command exited with code ${code}. ${stderr.trim().split("\n").at(-1)}`.trim());
    if (text.startsWith("{") && text.endsWith("}")) throw new Error("The command's output is not valid JSON.");
    return { plainText: toText(text) };
  }
  const output = isRecord(json) ? json : {};
  const specific = isRecord(output.hookSpecificOutput) ? output.hookSpecificOutput : {};
  const { permissionDecision: permission, updatedInput } = specific;
  const reason = toText(specific.permissionDecisionReason) ?? toText(output.reason);
  const systemMessage = toText(output.systemMessage);
  const blocks = code === 2 || permission === "deny" || output.decision === "block";
  const asks = permission === "ask" || permission === "defer";
  return {
    blockReason: blocks ? (reason ?? toText(stderr) ?? systemMessage ?? "No reason was given.") : undefined,
    question: asks ? (reason ?? "It needs your confirmation.") : undefined,
    stopReason: output.continue === false ? (toText(output.stopReason) ?? "No reason was given.") : undefined,
    systemMessage,
    additionalContext: toText(specific.additionalContext),
    updatedInput: isRecord(updatedInput) ? updatedInput : undefined,
    updatedOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
  };
}
