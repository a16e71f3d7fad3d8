// `npm run profile` records the functions that Pi's start calls, which the build then has V8 compile in advance.
import { mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "rolldown";
import { removeBundlerSuffix } from "../../../scripts/build/eager-functions.ts";
import host from "../../../scripts/build/host.ts";
import { pi1 } from "../../support/pi-versions.ts";
import { createMarketplaceProjects, matchingPrompt } from "./marketplace-projects.ts";
import { disposeProjects } from "./measure.ts";

/** The plugin cache stores only files that are older than this. */
const cacheDelayMs = 2000;

const plugins = host.plugins.filter(({ name }) => name !== "eager-functions");
await build({ ...host, plugins, output: { ...host.output, minify: false } });

using coverage = mkdtempDisposableSync(join(tmpdir(), "cratis-coverage-"));
const projects = await createMarketplaceProjects(pi1);
await sleep(cacheDelayMs);
for (const project of Object.values(projects)) {
  await project.run({ prompt: matchingPrompt });
  await project.run({ prompt: matchingPrompt, env: { NODE_V8_COVERAGE: coverage.path } });
}
await disposeProjects();

const names = readdirSync(coverage.path)
  .flatMap((file): Profiler.ScriptCoverage[] => JSON.parse(readFileSync(join(coverage.path, file), "utf8")).result)
  .flatMap(({ url, functions }) => (/\/dist\/chunk-(start|hints)-/.test(url) ? functions : []))
  .flatMap(({ functionName, ranges }) => (ranges[0]?.count ? removeBundlerSuffix(functionName) : []))
  .filter((name) => /^#?\w+$/.test(name));
writeFileSync(
  new URL("../../../scripts/build/start-functions.txt", import.meta.url),
  `${[...new Set(names)].sort().join("\n")}\n`,
);
