import type { Files, TestProject } from "@cratis/pi/testing";
import { onTestFinished, vi } from "vitest";
import { runHostCommand } from "../../host/commands/index.ts";
import type { PiFacts } from "../../host/pi/facts.ts";
import { loadWorkspace } from "../../host/workspace/workspace.ts";
import { createTestProject } from "./project.ts";

/** Plans a temporary project in this process, as `cratis-pi` would there. */
export async function loadTestWorkspace(
  filesOrProject: Files | TestProject,
  { cwd = ".", pi, isShell = true }: { cwd?: string; pi?: Partial<PiFacts>; isShell?: boolean } = {},
) {
  const project = ("agentDir" in filesOrProject ? filesOrProject : createTestProject(filesOrProject)) as TestProject;
  vi.stubEnv("PI_CODING_AGENT_DIR", project.agentDir);
  vi.stubEnv("CLAX_HOME", `${project.home}/.clax`);
  vi.stubEnv("CLAX_BIN", undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  const load = () =>
    loadWorkspace(
      project.path(cwd),
      pi && { toolOwners: new Map(), allowlist: [], supportsNestedCalls: true, isProjectTrusted: true, ...pi },
    );
  const workspace = await load();
  const { capabilities } = workspace.plan;
  return {
    ...workspace,
    project,
    getCapability: (id: string) => capabilities.find(({ capability }) => capability.id === id),
    /** Returns the active ids that start with `prefix`, without that prefix. */
    listActiveIds: (prefix: string, kind?: string) =>
      capabilities
        .filter(
          ({ active, capability }) => active && capability.id.startsWith(prefix) && (!kind || capability.kind === kind),
        )
        .map(({ capability }) => capability.id.slice(prefix.length)),
    /** Each problem as `code file:line`, with `file` relative to the project root. */
    problemLocations: workspace.problems.map(
      ({ code, file, line }) => `${code} ${file.slice(project.root.length + 1).replaceAll("\\", "/")}:${line ?? ""}`,
    ),
    runCommand: (...args: string[]) =>
      runHostCommand(args, {
        getActiveWorkspace: load,
        loadWorkspace: load,
        formatCommand: (args) => `cratis-pi ${args}`,
        confirmConsent: async () => true,
        isShell,
      }),
  };
}
