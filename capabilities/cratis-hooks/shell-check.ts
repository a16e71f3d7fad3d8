import { assertParsed, type ShellCommand, shellCommands, withinTime } from "@cratis/pi";
import type { GuardCheck } from "./guard.ts";

/** A hook's timeout cannot interrupt synchronous work, so large commands are checked under `withinTime`. */
const timeoutMs = 10_000;
/** `withinTime` starts a thread, which costs more than checking a command with fewer words. */
const minWordsForTimeout = 200;

const countWords = (commands: readonly ShellCommand[]): number =>
  commands.reduce((count, { args, reads, writes }) => count + 1 + args.length + reads.length + writes.length, 0);

/**
 * Wraps `check` so that it throws, which blocks the call, on a timeout or on an unparsable command that matches
 * `relevancePattern`.
 */
export const createShellCheck =
  (relevancePattern: RegExp, check: GuardCheck): GuardCheck =>
  (event, context) => {
    const runCheck = () => check(event, context);
    const violation =
      countWords(shellCommands(event)) < minWordsForTimeout ? runCheck() : withinTime(timeoutMs, runCheck);
    if (!violation) assertParsed(event, relevancePattern);
    return violation;
  };
