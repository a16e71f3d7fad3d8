import { createMarketplaceProjects, matchingPrompt } from "./support/marketplace-projects.ts";
import { type Benchmark, benchPiVersions, isShort, roundCount, runInterleaved } from "./support/measure.ts";
import { measureStartUp } from "./support/pi-runs.ts";

export default (async function* () {
  for (const piVersion of benchPiVersions) {
    const projects = await createMarketplaceProjects(piVersion);
    const { bare, ...figures } = await runInterleaved(
      Object.fromEntries(
        Object.entries(projects).map(([name, project]) => [
          name,
          () => measureStartUp(project, { prompt: matchingPrompt }),
        ]),
      ),
      isShort ? roundCount : roundCount * 2,
    );
    const baseMs = figures["0 plugins"].ms - bare.ms;
    for (const [name, { ms, chars }] of Object.entries(figures)) {
      const limit = name.startsWith("150 ") ? baseMs * 1.5 : undefined;
      yield {
        label: `Start added, ${name}`,
        piVersion,
        unit: "ms",
        value: ms - bare.ms,
        baseline: ["0 plugins", baseMs],
        limit,
      };
      const charLimit = name === "0 plugins" ? 15_000 : 20_000;
      yield {
        label: `Characters added, ${name}`,
        piVersion,
        unit: "chars",
        value: chars - bare.chars,
        limit: charLimit,
      };
    }
  }
} satisfies Benchmark);
