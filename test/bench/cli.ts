import { rmSync } from "node:fs";
import { pi0 } from "../support/pi-versions.ts";
import { type Benchmark, createBenchProject, measureDuration, roundCount, runInterleaved } from "./support/measure.ts";
import { applicationProject } from "./support/pi-runs.ts";
import { generatePlugins } from "./support/plugins.ts";

const commands = [
  "status",
  "explain Source/A.cs",
  "validate",
  "init",
  "disable cratis/general",
  "enable cratis/general",
  "trust",
  "untrust",
  "new acme",
  "types",
];

export default (async function* () {
  const project = createBenchProject(pi0, applicationProject);
  const large = createBenchProject(pi0, { ...applicationProject, ...generatePlugins(100) });
  const createCase =
    (commandLine: string, target = project) =>
    async () => {
      const time = await measureDuration(async () => {
        const { code, stderr } = await target.cli(...commandLine.split(" "));
        if (code !== 0) throw new Error(`${commandLine} failed: ${stderr}`);
      });
      rmSync(project.path(".cratis/capabilities"), { recursive: true, force: true });
      return time;
    };
  const { node, ...figures } = await runInterleaved(
    {
      node: () => measureDuration(() => project.exec([process.execPath, "-e", ""])),
      ...Object.fromEntries(commands.map((commandLine) => [commandLine.split(" ")[0], createCase(commandLine)])),
      "status, 100 plugins": createCase("status", large),
    },
    roundCount * 2,
  );
  for (const [name, { ms }] of Object.entries(figures)) {
    yield {
      label: `cratis-pi ${name}`,
      unit: "ms",
      value: ms,
      baseline: ["bare Node", node.ms],
      limit: name === "status" ? node.ms * 2 : undefined,
    };
  }
} satisfies Benchmark);
