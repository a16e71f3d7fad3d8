import { type Files, type ProjectOptions, TestProject } from "@cratis/pi/testing";
import { type PiVersion, pi1, piVersions } from "../../support/pi-versions.ts";

/** One row of the table. `baseline` is measured in the same run, and the ratio is `value / baseline`. */
export interface Row {
  label: string;
  piVersion?: PiVersion;
  unit: "ms" | "MB" | "chars" | "count";
  value: number;
  baseline?: [label: string, value: number];
  /** The most that `value` may be. */
  limit?: number;
}

/** What a module in test/bench exports by default. */
export type Benchmark = () => AsyncGenerator<Row>;

export const isShort = process.argv.includes("--short");
export const roundCount = Number(process.env.BENCH_ROUNDS ?? (isShort ? 5 : 9));
export const benchPiVersions = isShort
  ? [pi1]
  : piVersions.filter(({ name }) => name.includes(process.env.BENCH_PI ?? ""));

/** The directory of another built checkout of this package, such as the last release, to compare with. */
export const otherBuild = process.env.BENCH_COMPARE;

export function computeMedian(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Other load only ever adds time, so this varies less between runs than the median does. */
const computeLowerQuartile = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 4)];

/** Runs every case once a round, starting with another each time, after one discarded round. Gives the lower quartiles. */
export async function runInterleaved<Name extends string, Figure extends string>(
  cases: Record<Name, () => Promise<Record<Figure, number>>>,
  count = roundCount,
): Promise<Record<Name, Record<Figure, number>>> {
  const names = Object.keys(cases) as Name[];
  const samples = new Map(names.map((name) => [name, [] as Record<string, number>[]]));
  for (let round = 0; round <= count; round++) {
    for (const [index] of names.entries()) {
      const name = names[(index + round) % names.length];
      const figures = await cases[name]();
      if (round > 0) samples.get(name).push(figures);
    }
  }
  const summarize = (all: Record<string, number>[]) =>
    Object.fromEntries(
      Object.keys(all[0]).map((figure) => [figure, computeLowerQuartile(all.map((each) => each[figure]))]),
    );
  return Object.fromEntries([...samples].map(([name, all]) => [name, summarize(all)])) as never;
}

export async function measureDuration(work: () => Promise<unknown>): Promise<{ ms: number }> {
  const start = performance.now();
  await work();
  return { ms: performance.now() - start };
}

const projects: TestProject[] = [];

/** A temporary project that lasts until the benchmark's module is done. `packages` replaces this package. */
export function createBenchProject(
  piVersion: PiVersion,
  files: Files = {},
  { packages, env }: { packages?: string[] } & Pick<ProjectOptions, "env"> = {},
) {
  const project = new TestProject({
    pi: piVersion.options.pi,
    env: { ...piVersion.options.env, ...env },
    files,
    settings: packages && { packages },
  });
  projects.push(project);
  return project;
}

export const disposeProjects = () => Promise.all(projects.splice(0).map((project) => project.dispose()));
