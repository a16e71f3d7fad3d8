import { withinTime } from "../base/sync-timeout.ts";
import type { Dialect, ShellCommand, WordPath } from "./command.ts";
import { CommandCollector } from "./command-collector.ts";
import { resolveWordPath } from "./paths.ts";
import { commandOf, type ToolEvent } from "./tool-calls.ts";
import { UnparsableCommandError } from "./unparsable-command-error.ts";

interface ParseResult {
  text: string;
  collector: CommandCollector;
  /** The error message, if a limit stopped the parsing. */
  limitError?: string;
}

const maxLength = 4_000_000;
const parseTimeoutMs = 10_000;
/** Parsing a shorter command takes less time than setting the timeout. */
const minTimedLength = 4000;

function parseCommand(text: string, dialect: Dialect): ParseResult {
  const collector = new CommandCollector();
  if (text.length > maxLength)
    return {
      text,
      collector,
      limitError: `The command is too long to be checked: it has ${text.length} characters, and the limit is ${maxLength}`,
    };
  try {
    const collect = (): void => collector.collect(text, dialect);
    if (text.length < minTimedLength) collect();
    else withinTime(parseTimeoutMs, collect);
    return { text, collector };
  } catch (error) {
    if (error instanceof RangeError)
      return { text, collector, limitError: "The command is nested too deeply to be checked" };
    const isTimeout = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    if (isTimeout)
      return { text, collector, limitError: `The command could not be parsed within ${parseTimeoutMs} ms` };
    throw error;
  }
}

// Keyed by the call's `input`, which Pi passes to every hook before and after the call.
const parseCache = new WeakMap<object, ParseResult>();

function getParseResult(event: ToolEvent): ParseResult {
  const text = commandOf(event) ?? "";
  const cached = parseCache.get(event.input);
  // An earlier hook may have changed the input.
  if (cached?.text === text) return cached;
  const parsed = parseCommand(text, event.toolName === "powershell" ? "powershell" : "bash");
  parseCache.set(event.input, parsed);
  return parsed;
}

/** Returns the simple commands of a shell tool call. The list is incomplete if `assertParsed` throws. */
export const shellCommands = (event: ToolEvent): readonly ShellCommand[] => getParseResult(event).collector.commands;

/**
 * Throws if `shellCommands` may have missed a command: the call exceeds a limit, or has a syntax error and matches
 * `concern`. A guard calls this before it allows a call. The error never quotes the command.
 */
export function assertParsed(event: ToolEvent, concern: RegExp): void {
  const { text, collector, limitError } = getParseResult(event);
  if (limitError) throw new UnparsableCommandError(`${limitError}. Split it into simpler ones`);
  if (collector.hasSyntaxError && concern.test(text.replace(/['"\\]/g, ""))) {
    throw new UnparsableCommandError(
      "The command cannot be parsed. Correct its quotes and brackets, or split it into simpler ones",
    );
  }
}

/** Yields the absolute paths that the words of a shell tool call may refer to. */
export function* listShellWordPaths(event: ToolEvent, cwd: string): Generator<WordPath> {
  for (const { value, directory } of getParseResult(event).collector.words) {
    const path = !value.startsWith("-") && resolveWordPath(value.replace(/[,:]{1,3}$/, ""), directory, cwd);
    if (path) yield { word: value, path };
  }
}
