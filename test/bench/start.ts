import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "@cratis/pi/testing";
import { pi1, resolvePeerPath } from "../support/pi-versions.ts";
import {
  type Benchmark,
  benchPiVersions,
  createBenchProject,
  otherBuild,
  roundCount,
  runInterleaved,
} from "./support/measure.ts";
import { applicationProject, measureMemory, measureStartUp } from "./support/pi-runs.ts";

/** Node and jiti keep compiled code under the temporary directory. */
async function measureColdStartUp(project: TestProject) {
  const empty = mkdtempSync(join(tmpdir(), "cratis-cold-"));
  try {
    return await measureStartUp(project, { env: { TMPDIR: empty, TEMP: empty, TMP: empty, JITI_FS_CACHE: "false" } });
  } finally {
    rmSync(empty, { recursive: true, force: true });
  }
}

const createCases = <Figures>(
  projects: Record<string, TestProject>,
  measure: (project: TestProject) => Promise<Figures>,
) => Object.fromEntries(Object.entries(projects).map(([name, project]) => [name, () => measure(project)]));

export default (async function* () {
  for (const piVersion of benchPiVersions) {
    // Neither peer loads on 0.73.
    const peers =
      piVersion === pi1 &&
      createBenchProject(
        piVersion,
        {},
        { packages: [resolvePeerPath("pi-mcp-adapter"), resolvePeerPath("pi-subagents")] },
      );
    const projects = {
      bare: createBenchProject(piVersion, {}, { packages: [] }),
      ours: createBenchProject(piVersion, applicationProject),
      everything: createBenchProject(piVersion, {
        ".cratis/ai.json": {
          profiles: ["cratis", "cratis/engineering", "cratis/playwright"],
          capabilities: { clax: true },
        },
      }),
      ...(peers && { peers }),
      ...(otherBuild && { otherBuild: createBenchProject(piVersion, applicationProject, { packages: [otherBuild] }) }),
    };
    const warm = await runInterleaved(createCases(projects, measureStartUp), roundCount * 2);
    const cold = await runInterleaved(createCases(projects, measureColdStartUp), Math.ceil(roundCount / 2));
    const memory = await runInterleaved(createCases(projects, measureMemory), Math.ceil(roundCount / 2));

    const getOverhead = <Figure extends string>(
      figures: Record<string, Record<Figure, number>>,
      figure: Figure,
      name = "ours",
    ) => {
      const subtractBare = (other: string) => figures[other][figure] - figures.bare[figure];
      const baseline: [string, number] = peers
        ? ["peers add", subtractBare("peers")]
        : ["bare Pi", figures.bare[figure]];
      return { piVersion, value: subtractBare(name), baseline };
    };
    const getTarget = (figures: typeof warm) => (peers ? (figures.peers.ms - figures.bare.ms) / 10 : undefined);
    yield { label: "Start, bare Pi", piVersion, unit: "ms", value: warm.bare.totalMs };
    yield { label: "Start added, warm", unit: "ms", ...getOverhead(warm, "ms"), limit: getTarget(warm) };
    if (otherBuild) {
      const baseline: [string, number] = ["BENCH_COMPARE adds", warm.otherBuild.ms - warm.bare.ms];
      yield { label: "Start added, warm", unit: "ms", ...getOverhead(warm, "ms"), baseline, limit: baseline[1] };
    }
    yield { label: "Start added, warm, every profile", unit: "ms", ...getOverhead(warm, "ms", "everything") };
    yield { label: "Start added, cold", unit: "ms", ...getOverhead(cold, "ms"), limit: getTarget(cold) };
    yield { label: "Memory added", unit: "MB", ...getOverhead(memory, "megabytes") };
    yield { label: "Characters added to a request", unit: "chars", ...getOverhead(warm, "chars"), limit: 15_000 };
  }
} satisfies Benchmark);
