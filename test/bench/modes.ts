// The start in the modes that complete commands. `marketplace` measures print mode.
import type { TestProject } from "@cratis/pi/testing";
import { hasTmux } from "../support/tmux.ts";
import { createMarketplaceProjects, matchingPrompt } from "./support/marketplace-projects.ts";
import { type Benchmark, benchPiVersions, runInterleaved } from "./support/measure.ts";
import { measureRpcStartUp, measureTerminalStartUp } from "./support/pi-runs.ts";

export default (async function* () {
  for (const piVersion of benchPiVersions) {
    const projects = Object.entries(await createMarketplaceProjects(piVersion)).filter(
      ([name]) => !/directory|no consent/.test(name),
    );
    const measures = {
      RPC: (project: TestProject) => measureRpcStartUp(project, matchingPrompt),
      ...(hasTmux && {
        terminal: (project: TestProject) => measureTerminalStartUp(project, piVersion.options.pi, matchingPrompt),
      }),
    };
    for (const [mode, measure] of Object.entries(measures)) {
      const { bare, ...figures } = await runInterleaved(
        Object.fromEntries(projects.map(([name, project]) => [name, () => measure(project)])),
      );
      const baseline: [string, number] = ["0 plugins", figures["0 plugins"].ms - bare.ms];
      for (const [name, { ms }] of Object.entries(figures))
        yield { label: `Start added, ${mode} mode, ${name}`, piVersion, unit: "ms", value: ms - bare.ms, baseline };
    }
  }
} satisfies Benchmark);
