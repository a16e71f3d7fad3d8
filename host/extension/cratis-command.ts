import { commandUsage } from "../commands/usage.ts";
import type { Activation } from "../kinds/kind.ts";
import { registerCommand } from "../pi/command.ts";
import { listActiveCapabilities } from "../plan/queries.ts";
import { loadWorkspace } from "../workspace/workspace.ts";
import { confirmConsent } from "./consent-prompt.ts";
import { withProgress } from "./progress.ts";

export function registerCratisCommand(activation: Activation): void {
  const { pi, runtime, toolbox } = activation;
  const { workspace } = runtime;
  pi.on("turn_start", () => void runtime.statistics.requestCount++);
  registerCommand(pi, {
    name: "cratis",
    description: "Inspect, enable and disable the capabilities of @cratis/pi",
    completions() {
      const ids = [
        ...workspace.plugins.map(({ name }) => name),
        ...workspace.plan.capabilities.map((planned) => planned.capability.id),
      ];
      return [
        ...Object.keys(commandUsage),
        ...["explain", "enable", "disable"].flatMap((verb) => ids.map((id) => `${verb} ${id}`)),
        ...["update", "remove"].flatMap((verb) =>
          workspace.plugins.flatMap(({ name, listedAs }) => (listedAs ? `${verb} ${name}` : [])),
        ),
        ...workspace.plugins.map(({ name }) => `status ${name}`),
        "mcp list",
        ...listActiveCapabilities(workspace.plan, "mcp-server").flatMap(({ localId }) =>
          ["login", "logout", "reconnect", "logs", "prompt", "remove"].map((action) => `mcp ${action} ${localId}`),
        ),
      ];
    },
    async run(inputArgs, ctx) {
      const args =
        inputArgs.length === 0 && ctx.hasUI
          ? await (await import("./picker.ts")).selectToggleCommand(workspace, ctx)
          : inputArgs;
      if (!args) return { text: "" };
      const { runHostCommand } = await import("../commands/index.ts");
      return withProgress(ctx, (reportProgress) =>
        runHostCommand(args, {
          activation,
          reportProgress,
          createAbortSignal: () => runtime.lifetime.signal,
          getActiveWorkspace: async () => ({
            ...workspace,
            problems: [...workspace.problems, ...runtime.reporter.problems],
          }),
          loadWorkspace: () => loadWorkspace(ctx.cwd, toolbox.facts),
          formatCommand: (words) => `/cratis ${words}`,
          confirmConsent: (proposal) => confirmConsent(proposal, ctx),
        }),
      );
    },
  });
}
