// Pi loads its own modules before any extension. That takes two thirds of a start, and has most of its variation.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "@cratis/pi/testing";

const getMarkerFile = (project: TestProject): string => join(project.home, "load-time");

/** Returns the environment variables with which Pi records when it has loaded its modules. */
export const getMarkerEnv = (project: TestProject) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "load-marker.cjs"))}`,
  CRATIS_BENCH_MARKER: getMarkerFile(project),
});

/** Returns the time that the last Pi of `project` has recorded, as a value of this process's `performance.now()`. */
export function readLoadTime(project: TestProject): number {
  const recorded = BigInt(readFileSync(getMarkerFile(project), "utf8"));
  return performance.now() - Number(process.hrtime.bigint() - recorded) / 1e6;
}
