import type { Violation } from "../guard.ts";

/** The subcommands of `cratis-pi` and `/cratis` that only the user runs, as a regular expression. */
export const userSubcommandsSource = String.raw`(un)?trust|add|install|update|remove|mcp\s+["']?login`;

/**
 * Matches at the start of a line, of a string in an RPC message, or of a command substitution's output. The subcommand
 * may be a variable.
 */
const slashCommandPattern = new RegExp(
  String.raw`(^|:\s?"|\$\((echo|printf) ["']?)[ \t]*/(allow-once\b|cratis\s+["']?((${userSubcommandsSource})\b|(mcp\s+)?[$\x60]))`,
  "im",
);

/** Whether `text`, sent to Pi as a prompt, would run a command that is reserved for the user. */
export const isConsentPrompt = (text: string): boolean => slashCommandPattern.test(text);

/** `untrust` is blocked too, because revoking consent disables the project's own guards. */
export const consentCommandViolation: Violation = {
  cause:
    "only the user runs `trust`, `untrust`, `add`, `install`, `update`, `remove`, `mcp login` and /allow-once, which decide what may run.",
  remedy: "Tell the user what you need and why, and ask them to run the command, such as /cratis trust.",
};
