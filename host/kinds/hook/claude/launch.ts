import { expandOptions } from "../../../base/options.ts";
import { createPluginDataDirectory } from "../../../base/plugin-data.ts";
import type { Locations } from "../../../config/locations.ts";
import type { PlannedCapability } from "../../../plan/plan.ts";
import { findBash } from "../../../process/find-bash.ts";
import { findProgram } from "../../../process/find-program.ts";
import type { ProgramCall } from "../program.ts";

type Launch = Pick<ProgramCall, "command" | "args" | "env">;

const pathReference = /\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))\}/g;
const execReference = /\$\{(?:user_config\.([^}]+)|(CLAUDE_\w+))\}/g;

const formatOption = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

let bashPath: string | undefined;

/** The shell expands the paths from the environment, so a path never becomes shell code. */
function createShellLaunch(command: string, shell: string | undefined): Launch {
  if (command.includes("${user_config.")) {
    throw new Error(
      'A shell command cannot contain ${user_config.KEY}. Read $CLAUDE_PLUGIN_OPTION_KEY, or use "args".',
    );
  }
  if (shell !== "powershell") {
    bashPath ??= findBash();
    if (bashPath) return { command: bashPath, args: ["-c", command] };
    if (shell) throw new Error("Git Bash was not found; install it, or set CLAUDE_CODE_GIT_BASH_PATH.");
  }
  const args = ["-NoProfile", "-NonInteractive", "-Command", command.replace(pathReference, "$${env:$1}")];
  return { command: findProgram("pwsh", process.env) ?? "powershell", args };
}

/** Returns the program, arguments and variables with which Claude Code would run the hook. */
export function createLaunch(planned: PlannedCapability<"hook">, locations: Locations): Launch {
  const { capability } = planned;
  const options = expandOptions(capability, planned.options);
  const { command = "", args, claude } = capability;
  const env: Record<string, string> = {
    CLAUDE_PLUGIN_ROOT: capability.directory,
    CLAUDE_PLUGIN_DATA: createPluginDataDirectory(capability, locations),
    CLAUDE_PROJECT_DIR: locations.projectRoot,
  };
  for (const [name, value] of Object.entries(options)) {
    env[`CLAUDE_PLUGIN_OPTION_${name.replace(/\W/g, "_").toUpperCase()}`] = formatOption(value);
  }
  if (!args) return { ...createShellLaunch(command, claude?.shell), env };
  const expand = (text: string): string =>
    text.replace(execReference, (reference, option: string | undefined, variable: string) =>
      option === undefined ? (env[variable] ?? reference) : formatOption(options[option]),
    );
  return { command: expand(command), args: args.map(expand), env };
}
