/** The Pi event at which each supported Claude Code hook event runs. */
export const claudeHookEvents = {
  SessionStart: "session_start",
  UserPromptSubmit: "input",
  PreToolUse: "tool_call",
  PostToolUse: "tool_result",
  PostToolUseFailure: "tool_result",
  Stop: "agent_before_settle",
  SubagentStop: "agent_before_settle",
  PreCompact: "session_before_compact",
  SessionEnd: "session_shutdown",
} as const;

export type ClaudeHookEvent = keyof typeof claudeHookEvents;
