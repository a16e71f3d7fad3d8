import type { Files, ScriptedCall } from "@cratis/pi/testing";
import { type PiVersion, resolveRepositoryPath } from "../../support/pi-versions.ts";
import { computeMedian, createBenchProject } from "./measure.ts";

const createToolEventExtension = (body: string): string =>
  `export default (pi) => ["tool_call", "tool_result"].forEach((name) => pi.on(name, (event) => { ${body} }));`;

/** Pi runs handlers in the order of loading, so these two enclose all of ours. */
const timers = {
  "first.mjs": createToolEventExtension("globalThis.started = [performance.now(), event.content?.length];"),
  "last.mjs": `import { appendFileSync } from "node:fs";
    ${createToolEventExtension(`const [at, parts] = globalThis.started;
      const span = { name, ms: performance.now() - at, isPatched: event.content?.length > parts };
      appendFileSync("spans.log", JSON.stringify(span) + "\\n");`)}`,
};

/** The first calls import modules and warm the compiler up. */
const warmUpCalls = 5;

/** Times this package's handlers inside Pi, where the size of the growing request does not mask them. */
export function createHookTimer(piVersion: PiVersion, files: Files) {
  const packages = ["../../../project/first.mjs", resolveRepositoryPath("."), "../../../project/last.mjs"];
  const project = createBenchProject(piVersion, { ...files, ...timers }, { packages });

  /** For each kind of call, the median time in the handlers before and after it. Some call must get advice. */
  return async (callFactories: Record<string, (index: number) => ScriptedCall>, count = 15) => {
    project.write({ "spans.log": "" });
    const kinds = Object.entries(callFactories);
    const script = kinds.flatMap(([, createCall]) => Array.from({ length: count }, (_, index) => createCall(index)));
    const failed = (await project.run({ script })).results.find(({ isError }) => isError);
    if (failed) throw new Error(`A measured call failed: ${failed.text}`);
    const spans = project
      .read("spans.log")
      .trim()
      .split("\n")
      .map((span) => JSON.parse(span));
    if (!spans.some(({ isPatched }) => isPatched)) throw new Error("The timers do not enclose the hooks.");
    const times = script.map((_, index) => spans[2 * index].ms + spans[2 * index + 1].ms);
    return Object.fromEntries(
      kinds.map(([kind], index) => [
        kind,
        computeMedian(times.slice(index * count + warmUpCalls, (index + 1) * count)),
      ]),
    );
  };
}
