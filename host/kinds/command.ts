import type { CommandContext } from "../api/context.ts";
import type { CommandModule } from "../api/modules.ts";
import type { CommandResult } from "../pi/command.ts";
import { registerCommand } from "../pi/command.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { redactResult } from "../runtime/redact-errors.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Kind } from "./kind.ts";
import { describeModuleExecution } from "./shared/module-execution.ts";

/** Runs the command's module. `piContext` is set for a slash command and empty for `cratis-pi`. */
export async function runCommand(
  planned: PlannedCapability<"command">,
  args: string[],
  runtime: Runtime,
  piContext: Pick<CommandContext, "pi" | "piApi" | "argumentText"> = {},
): Promise<CommandResult> {
  const result = await runtime.statistics.measureCall(planned.capability.id, async () => {
    const run = await runtime.loadFunction<CommandModule>(planned);
    return (await run(args, runtime.contexts.create(planned, piContext))) ?? "";
  });
  return redactResult(planned, typeof result === "string" ? { text: result } : result, args);
}

export const command: Kind<"command"> = {
  validateEntry: ({ name }) =>
    name === "cratis"
      ? [
          {
            path: ["name"],
            code: "duplicate-name",
            cause: `The command name "${name}" is reserved by the host.`,
            fix: "Rename the command.",
          },
        ]
      : [],

  describeExecution: describeModuleExecution,

  claimName: ({ name }) => ({ namespace: "command", name }),

  activate(active, { pi, runtime }) {
    runtime.reporter.tryEach(active, (planned) => {
      const { name, description, subcommands = [] } = planned.capability;
      registerCommand(pi, {
        name,
        description,
        completions: () => subcommands,
        run: (args, ctx, argumentText) => runCommand(planned, args, runtime, { pi: ctx, piApi: pi, argumentText }),
      });
    });
  },

  toShellCommand(planned) {
    const { name, description } = planned.capability;
    return { name, description, run: (args, runtime) => runCommand(planned, args, runtime) };
  },
};
