import { type ClaudeHookEvent, claudeHookEvents } from "../../../../manifest/claude-hook-events.ts";
import type { Entry } from "../../../../manifest/types.ts";

/** Returns the hook's Claude Code event: by default, the first one that runs at its Pi event. */
export const getClaudeEvent = ({
  event,
  claude,
}: Pick<Entry<"hook">, "event" | "claude">): ClaudeHookEvent | undefined =>
  claude?.event ??
  (Object.keys(claudeHookEvents) as ClaudeHookEvent[]).find((name) => claudeHookEvents[name] === event);

/** Returns the exact names or the regular expression that `matcher` stands for, or `undefined` if it matches all. */
export function parseMatcher(matcher = ""): string[] | RegExp | undefined {
  if (matcher === "" || matcher === "*") return undefined;
  return /^[\w\s|,-]+$/.test(matcher) ? matcher.split(/[|,]/).map((name) => name.trim()) : new RegExp(matcher);
}

/** Returns the agent's name in a subagent's Pi, and `undefined` in the user's. */
export const getSubagentName = (env: NodeJS.ProcessEnv): string | undefined =>
  env.CRATIS_SUBAGENT_DEPTH ? (env.CRATIS_SUBAGENT_NAME ?? "") : undefined;
