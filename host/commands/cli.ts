import packageJson from "../../package.json" with { type: "json" };
import { toPrintable } from "../base/format.ts";
import { cliCommand } from "../base/package-root.ts";
import { messageOf } from "../base/problems.ts";
import type { Workspace } from "../plan/workspace.ts";
import { Runtime } from "../runtime/runtime.ts";
import { loadWorkspace } from "../workspace/workspace.ts";
import type { CommandEnvironment, HostCommandResult } from "./environment.ts";
import { isHostCommand, runHostCommand } from "./index.ts";
import { listShellCommands } from "./shell-commands.ts";

const loadCurrentWorkspace = (): Promise<Workspace> => loadWorkspace(process.cwd());
// In a shell, running `trust` is the confirmation.
const shellEnvironment: CommandEnvironment = {
  getActiveWorkspace: loadCurrentWorkspace,
  loadWorkspace: loadCurrentWorkspace,
  formatCommand: cliCommand,
  confirmConsent: async () => true,
  reportProgress: (message) => console.error(message),
  createAbortSignal() {
    const controller = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => controller.abort());
    return controller.signal;
  },
  isShell: true,
};

async function runPluginCommand(name: string, args: string[]): Promise<HostCommandResult | undefined> {
  const workspace = await loadCurrentWorkspace();
  const matching = listShellCommands(workspace).filter((command) => command.name === name);
  const command = matching.find(({ planned }) => planned.active) ?? matching[0];
  if (!command) return undefined;
  const { planned } = command;
  if (!planned.active) {
    const remedy = planned.consent ? "trust" : `enable ${planned.plugin.name}`;
    throw new Error(`${planned.capability.id} is off: ${planned.reason}. To use it, run: ${cliCommand(remedy)}`);
  }
  const runtime = new Runtime(workspace, (message) => console.error(message));
  return command.run(args, runtime).finally(() => runtime.close());
}

async function main(argv: string[]): Promise<HostCommandResult> {
  const [name = "help", ...args] = argv;
  if (name === "--version") return { text: packageJson.version };
  return (
    (isHostCommand(name) ? undefined : await runPluginCommand(name, args)) ?? runHostCommand(argv, shellEnvironment)
  );
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => process.exit());

try {
  const { text, failed } = await main(process.argv.slice(2));
  if (text) console.log(toPrintable(text));
  if (failed) process.exitCode = 1;
} catch (error) {
  console.error(toPrintable(messageOf(error)));
  process.exitCode = 1;
}
