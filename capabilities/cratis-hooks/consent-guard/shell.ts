import { realPath, type ShellCommand, shellCommands, shellPaths, wordList } from "@cratis/pi";
import { getShellChanges } from "../changes/shell-changes.ts";
import { createShellCheck } from "../shell-check.ts";
import { consentCommandViolation, isConsentPrompt, userSubcommandsSource } from "./slash-command.ts";
import { checkChanges } from "./user-directory.ts";

const relevancePattern = /trust|consent|cratis-pi|\/cratis |allow-once|\.pi.?agent|PI_CODING_AGENT_DIR/i;

/** Programs that run another program, given by name or path. */
const launchers = wordList("node nodejs bun deno tsx jiti npx pnpx bunx npm pnpm yarn start-process");

/** Also matches `/cratis`, which `tmux send-keys` could type into a running Pi. */
const cliProgramPattern = /^\/cratis$|(^|[\\/:])(cratis-pi(\.(js|cmd|ps1|exe))?|@cratis\/pi)(@[^/]{1,40})?$/i;
const userSubcommandPattern = new RegExp(`^(${userSubcommandsSource})( |$)`, "i");
/** Many programs have `add` or `install`, so only these subcommands are blocked for a program in a variable. */
const consentSubcommandPattern = /^(un)?trust$/i;

const hasUnresolvedExpansion = (word: string): boolean => /[$`]/.test(word);

function runsConsentCommand(command: ShellCommand, cwd: string): boolean {
  const isCliProgram = (word: string): boolean =>
    cliProgramPattern.test(word) ||
    shellPaths(word, command, cwd).some((path) => cliProgramPattern.test(realPath(path)));
  const words = [command.program, ...command.args.filter((word) => word !== "--")];
  if (command.program === "/allow-once") return true;
  const programs = launchers.includes(command.name) ? words : [command.program];
  return programs.some((program, index) => {
    const subcommand = words[index + 1] ?? "";
    if (consentSubcommandPattern.test(subcommand) && hasUnresolvedExpansion(program)) return true;
    if (userSubcommandPattern.test(`${subcommand} ${words[index + 2]}`)) return isCliProgram(program);
    return hasUnresolvedExpansion(subcommand) && cliProgramPattern.test(program);
  });
}

const sendsConsentPrompt = ({ name, args, input }: ShellCommand): boolean =>
  (name === "pi" || launchers.includes(name) || hasUnresolvedExpansion(name)) && [...args, input].some(isConsentPrompt);

export const checkShell = createShellCheck(relevancePattern, (event, context) =>
  shellCommands(event).some((command) => runsConsentCommand(command, context.cwd) || sendsConsentPrompt(command))
    ? consentCommandViolation
    : checkChanges(getShellChanges(event, context.cwd), context),
);
