import { claudeHookEvents } from "../../../manifest/claude-hook-events.ts";
import type { Entry } from "../../../manifest/types.ts";
import { messageOf, toSentence } from "../../base/problems.ts";
import type { ValidationError } from "../../base/schema.ts";
import { createInvalidValueErrors } from "../shared/invalid-value.ts";
import { getClaudeEvent, parseMatcher } from "./claude/entry.ts";
import { usesFilePlaceholder } from "./hook-run.ts";
import { compilePattern } from "./match.ts";

/** Whether the constraint is violated, the path of the key, the cause and the fix. */
type Constraint = [isViolated: unknown, path: string[], cause: string, fix: string];

function validatePattern(path: string[], compile: () => unknown): ValidationError[] {
  try {
    compile();
    return [];
  } catch (error) {
    const fix = "Correct the regular expression. In JSON, escape each backslash.";
    return createInvalidValueErrors(path, toSentence(messageOf(error)), fix);
  }
}

function listConstraints(entry: Entry<"hook">): Constraint[] {
  const { event, match, module, command, message, onError, args, env, protocol, claude, maxContinuations } = entry;
  const isToolEvent = event === "tool_call" || event === "tool_result";
  const canBlock = isToolEvent || (protocol && event === "input");
  const claudeEvent = getClaudeEvent(entry);
  const claudePiEvents = [...new Set(Object.values(claudeHookEvents))].join(", ");
  return [
    [
      [module, command, message].filter((value) => value !== undefined).length !== 1,
      [],
      'A hook requires one of "module", "command" and "message".',
      "Set exactly one of them.",
    ],
    [
      (!isToolEvent && (match || message)) || (!canBlock && onError === "block"),
      ["event"],
      `"match", "message" and blocking do not apply to ${event}.`,
      "Remove them, or use tool_call or tool_result.",
    ],
    [
      message && Object.keys(match ?? {}).length === 0,
      ["message"],
      'Without "match", the message would apply to every tool call.',
      'Add "match".',
    ],
    [
      !command && (args || env || protocol),
      [],
      '"args", "env" and "protocol" apply only to a "command".',
      "Remove them.",
    ],
    [
      maxContinuations !== undefined && event !== "agent_before_settle",
      ["maxContinuations"],
      `"maxContinuations" does not apply to ${event}.`,
      "Remove it, or use agent_before_settle.",
    ],
    [
      !protocol && (command?.includes("${file}") || (!isToolEvent && usesFilePlaceholder(entry))),
      [],
      '"${file}" has a value only in the "args" and "env" of a tool_call or tool_result hook.',
      "Remove it.",
    ],
    [
      !protocol && !args && command && /^[^\s/\\]+\s/.test(command),
      ["command"],
      `"command" is "${command}", but it is a program's name and no shell splits it.`,
      'Move the arguments to "args".',
    ],
    [claude && !protocol, ["claude"], '"claude" applies only with a "protocol".', 'Add "protocol": "claude-code".'],
    [
      protocol && (!claudeEvent || claudeHookEvents[claudeEvent] !== event),
      ["event"],
      `Claude Code's ${claudeEvent ?? "hooks"} cannot run at ${event}.`,
      `Use ${claudeEvent ? claudeHookEvents[claudeEvent] : `one of: ${claudePiEvents}`}.`,
    ],
  ];
}

export function validateHook(entry: Entry<"hook">): ValidationError[] {
  const violated = listConstraints(entry).find(([isViolated]) => isViolated);
  if (violated) return createInvalidValueErrors(violated[1], violated[2], violated[3]);
  return [
    ...validatePattern(["match", "pattern"], () => compilePattern(entry.match?.pattern ?? "")),
    ...validatePattern(["claude", "matcher"], () => parseMatcher(entry.claude?.matcher)),
  ];
}
