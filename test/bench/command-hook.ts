import { call } from "@cratis/pi/testing";
import { resolveRepositoryPath } from "../support/pi-versions.ts";
import {
  type Benchmark,
  benchPiVersions,
  computeMedian,
  createBenchProject,
  runInterleaved,
} from "./support/measure.ts";

const targetMs = 3;
const warmUpCalls = 5;
const callCount = 30;
const program = { command: "git", args: ["--version"] };
const hookKeys = { plain: program, claude: { ...program, protocol: "claude-code" } };

/** Pi runs handlers in the order of loading, so these two enclose ours. For `own.txt`, the first starts the program. */
const timers = {
  "first.mjs": `import { spawn } from "node:child_process";
    export default (pi) => pi.on("tool_call", async ({ input }) => {
      globalThis.started = performance.now();
      if (input.path !== "own.txt") return;
      const child = spawn(${JSON.stringify(program.command)}, ${JSON.stringify(program.args)});
      child.stdout.resume();
      await new Promise((resolve) => child.on("close", resolve));
    });`,
  "last.mjs": `import { appendFileSync } from "node:fs";
    export default (pi) => pi.on("tool_call", ({ input }) => {
      appendFileSync("spans.log", JSON.stringify([input.path, performance.now() - globalThis.started]) + "\\n");
    });`,
};

const names = ["own", ...Object.keys(hookKeys)];
const capabilities = Object.entries(hookKeys).map(([id, keys]) => ({
  kind: "hook",
  id,
  event: "tool_call",
  match: { paths: [`${id}.txt`] },
  onError: "block",
  ...keys,
}));
const files = {
  ...timers,
  ...Object.fromEntries(names.map((name) => [`${name}.txt`, "Text"])),
  ".cratis/capabilities/acme/manifest.json": { name: "acme", capabilities },
  ...Object.fromEntries(
    Array.from({ length: 1000 }, (_, index) => [`.cratis/capabilities/acme/lib/${index % 50}/${index}.js`, ""]),
  ),
};

/** Returns, for each of `names`, the median time in the `tool_call` handlers. */
async function measureHandlers(project: ReturnType<typeof createBenchProject>): Promise<Record<string, number>> {
  project.write({ "spans.log": "" });
  const script = Array.from({ length: callCount }, () => names.map((name) => call("read", { path: `${name}.txt` })));
  const failed = (await project.run({ script: script.flat() })).results.find(({ isError }) => isError);
  if (failed) throw new Error(`A measured call failed: ${failed.text}`);
  const spans = project
    .read("spans.log")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const getMedian = (name: string): number =>
    computeMedian(spans.flatMap(([path, ms]) => (path === `${name}.txt` ? ms : [])).slice(warmUpCalls));
  return Object.fromEntries(names.map((name) => [name, getMedian(name)]));
}

const commandHook: Benchmark = async function* () {
  for (const piVersion of benchPiVersions) {
    const packages = ["../../../project/first.mjs", resolveRepositoryPath("."), "../../../project/last.mjs"];
    const project = createBenchProject(piVersion, files, { packages });
    const { stdout } = await project.cli("trust");
    if (!stdout.includes("git --version")) throw new Error(`The hooks got no consent: ${stdout}`);
    const { times } = await runInterleaved({ times: () => measureHandlers(project) });
    for (const [name, subject] of [
      ["plain", "a command hook"],
      ["claude", "a Claude Code hook"],
    ]) {
      const label = `Added by ${subject} to its program's time, in a plugin of 1,000 files`;
      const value = times[name] - times.own;
      yield { label, piVersion, unit: "ms", value, baseline: ["the program", times.own], limit: targetMs };
    }
  }
};

export default commandHook;
