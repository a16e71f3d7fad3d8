import { SourceServers } from "../support/source-servers.ts";
import { type Benchmark, benchPiVersions, createBenchProject, runInterleaved } from "./support/measure.ts";
import { applicationProject, measureStartUp } from "./support/pi-runs.ts";
import { generatePlugins } from "./support/plugins.ts";

const pluginFiles = generatePlugins(1);

export default (async function* () {
  const servers = await SourceServers.start();
  try {
    const entries = Object.entries(pluginFiles).map(([path, content]) => [path.split("/").at(-1), content]);
    servers.commit("acme/team", Object.fromEntries(entries));
    for (const piVersion of benchPiVersions) {
      const directory = createBenchProject(piVersion, { ...applicationProject, ...pluginFiles });
      const pinned = createBenchProject(piVersion, applicationProject);
      const { code, stderr } = await pinned.cli("add", `${servers.url}/acme/team`);
      if (code !== 0) throw new Error(`The source was not added: ${stderr}`);
      for (const project of [directory, pinned]) await project.cli("trust");
      const figures = await runInterleaved({
        directory: () => measureStartUp(directory),
        pinned: () => measureStartUp(pinned),
      });
      yield {
        label: "Start with a pinned source",
        piVersion,
        unit: "ms",
        value: figures.pinned.ms,
        baseline: ["the same plugin in a directory", figures.directory.ms],
        limit: figures.directory.ms,
      };
    }
  } finally {
    servers.close();
  }
} satisfies Benchmark);
