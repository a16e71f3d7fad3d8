import { rmSync } from "node:fs";
import { join } from "node:path";
import { call, type TestProject } from "@cratis/pi/testing";
import { type Benchmark, benchPiVersions, createBenchProject, runInterleaved } from "./support/measure.ts";
import { applicationProject, measureCallDuration, measureStartUp } from "./support/pi-runs.ts";
import { generatePlugins } from "./support/plugins.ts";

async function measureProject(project: TestProject) {
  const { ms: start } = await measureStartUp(project);
  const { ms: write } = await measureCallDuration(project, (index) =>
    call("write", { path: `notes/${index}.txt`, content: "x" }),
  );
  return { start, write };
}

export default (async function* () {
  for (const piVersion of benchPiVersions) {
    const [none, hundred, thousand] = [0, 100, 1000].map((count) =>
      createBenchProject(piVersion, { ...applicationProject, ...generatePlugins(count) }),
    );
    for (const project of [hundred, thousand]) {
      await project.cli("trust");
      const { stderr } = await project.run();
      if (stderr) throw new Error(`The plugins did not load cleanly: ${stderr}`);
    }
    const figures = await runInterleaved({
      none: () => measureProject(none),
      hundred: () => measureProject(hundred),
      thousand: () => measureProject(thousand),
    });
    const { known: unchanged, changed } = await runInterleaved({
      known: () => measureStartUp(none),
      changed() {
        rmSync(join(hundred.agentDir, "cratis/cache"), { recursive: true, force: true });
        return measureStartUp(hundred);
      },
    });
    yield {
      label: "Start added by 100 plugins that have all changed",
      piVersion,
      unit: "ms",
      value: changed.ms - unchanged.ms,
    };
    for (const [figure, name, limit] of [
      ["start", "Start", 100],
      ["write", "Each write", 1],
    ] as const) {
      const [small, large] = [figures.hundred, figures.thousand].map((each) => each[figure] - figures.none[figure]);
      yield { label: `${name} added by 100 plugins, 1,000 capabilities`, piVersion, unit: "ms", value: small, limit };
      yield {
        label: `${name} added by ten times that`,
        piVersion,
        unit: "ms",
        value: large,
        baseline: ["100 plugins", small],
      };
    }
  }
} satisfies Benchmark);
