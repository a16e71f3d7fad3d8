import { formatTable } from "../base/format.ts";
import { cliCommand } from "../base/package-root.ts";
import { messageOf } from "../base/problems.ts";
import { suggestCorrection } from "../base/suggest.ts";
import type { CommandEnvironment, HostCommand, HostCommandResult } from "./environment.ts";
import { listShellCommands } from "./shell-commands.ts";
import { commandUsage, type HostCommandName } from "./usage.ts";

const commandLoaders: Record<HostCommandName, () => Promise<HostCommand>> = {
  status: async () => (await import("./status.ts")).runStatus,
  explain: async () => (await import("./explain.ts")).runExplain,
  stats: async () => (await import("./stats.ts")).runStats,
  validate: async () => (await import("./validate.ts")).runValidate,
  init: async () => (await import("./init.ts")).runInit,
  enable: async () => (await import("./enable.ts")).createSetEnabledCommand(true),
  disable: async () => (await import("./enable.ts")).createSetEnabledCommand(false),
  add: async () => (await import("./sources/add.ts")).runAdd,
  install: async () => (await import("./sources/install.ts")).runInstall,
  update: async () => (await import("./sources/update.ts")).runUpdate,
  remove: async () => (await import("./sources/remove.ts")).runRemove,
  trust: async () => (await import("./trust.ts")).runTrust,
  untrust: async () => (await import("./trust.ts")).runUntrust,
  mcp: async () => (await import("./mcp.ts")).runMcp,
  new: async () => (await import("./new.ts")).runNew,
  types: async () => (await import("./types.ts")).runTypes,
  test: async () => (await import("./test.ts")).runTest,
};

export const isHostCommand = (name: string): name is HostCommandName => Object.hasOwn(commandLoaders, name);

async function formatHelp({ formatCommand, getActiveWorkspace, isShell }: CommandEnvironment): Promise<string> {
  const pluginRows = (isShell ? listShellCommands(await getActiveWorkspace()) : [])
    .filter(({ planned }) => planned.active)
    .map(({ name, description }) => [`  ${name}`, description]);
  const rows = Object.entries(commandUsage).map(([name, [args, description]]) => [`  ${name} ${args}`, description]);
  const usage = `Usage: ${formatCommand("<command>")}${isShell ? "" : `\nIn a shell: ${cliCommand("<command>")}`}`;
  return `${usage}\n\n${formatTable([...rows, ...pluginRows])}`;
}

function formatCommandHelp(name: HostCommandName, { formatCommand }: CommandEnvironment): string {
  const [args, description] = commandUsage[name];
  return `Usage: ${formatCommand(`${name} ${args}`.trim())}\n${description}`;
}

async function runNamedCommand(
  name: HostCommandName,
  args: string[],
  environment: CommandEnvironment,
): Promise<HostCommandResult> {
  try {
    return await (await commandLoaders[name]())(args, environment);
  } catch (error) {
    if (!String((error as NodeJS.ErrnoException).code).startsWith("ERR_PARSE_ARGS_")) throw error;
    // The later sentences of a `parseArgs` error give advice that does not apply to these commands.
    const [cause] = messageOf(error).split(/\.\s/);
    throw new Error(`${cause}.\n${formatCommandHelp(name, environment)}`, { cause: error });
  }
}

/** The shared implementation of `cratis-pi` and `/cratis`. */
export async function runHostCommand(
  [name = "help", ...args]: string[],
  environment: CommandEnvironment,
): Promise<HostCommandResult> {
  // The arguments after `--` belong to another program.
  const ownArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if ([name, ...ownArgs].some((argument) => ["--help", "-h"].includes(argument)) || name === "help")
    return { text: isHostCommand(name) ? formatCommandHelp(name, environment) : await formatHelp(environment) };
  if (isHostCommand(name)) return runNamedCommand(name, args, environment);
  const fix = suggestCorrection(
    name,
    Object.keys(commandLoaders),
    `For the list, run: ${environment.formatCommand("help")}`,
  );
  return { text: `"${name}" is not a command. ${fix}`, failed: true };
}
