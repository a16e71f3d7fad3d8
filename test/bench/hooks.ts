import { call } from "@cratis/pi/testing";
import redactResult from "../../capabilities/cratis-hooks/redaction/index.ts";
import { pi1 } from "../support/pi-versions.ts";
import { createHookTimer } from "./support/hook-timer.ts";
import { type Benchmark, benchPiVersions, createBenchProject, runInterleaved } from "./support/measure.ts";
import { applicationProject, measureCallDuration } from "./support/pi-runs.ts";

const targetMs = 3;
const slice = "[EventType]\npublic record OrderPlaced(OrderId Id, string Name);\n\n";
const source = "Source/Orders/PlaceOrder.cs";
const repeatToSize = (text: string, size: number): string => text.repeat(Math.floor(size / text.length));
/** About the most that a model writes in one call. */
const longText = repeatToSize(slice, 50_000);
const files = {
  ...applicationProject,
  ".git/config": "",
  ".env": Array.from({ length: 20 }, (_, index) => `SERVICE_${index}_TOKEN=s3cret-value-${index}`).join("\n"),
  [source]: slice.repeat(30),
  "Source/Huge.cs": repeatToSize(slice, 2_000_000),
};

const typicalCalls = {
  read: () => call("read", { path: source }),
  write: (index: number) => call("write", { path: `Source/Orders/Order${index}.cs`, content: slice.repeat(30) }),
  bash: () => call("bash", { command: `cd Source && echo "Orders/PlaceOrder.cs" > ../build.log 2>&1` }),
};

const smallAndLarge = {
  "a small read": typicalCalls.read,
  "a small write": typicalCalls.write,
  "a small bash": typicalCalls.bash,
  "a read of a 2 MB file": () => call("read", { path: "Source/Huge.cs" }),
  "a 50 kB write": (index: number) => call("write", { path: `Source/Long${index}.cs`, content: longText }),
  "a bash with 40 kB of output": () => call("bash", { command: "head -c 40000 Source/Huge.cs" }),
  "a bash that prints secrets": () => call("bash", { command: "grep -r _TOKEN= --include=.env ." }),
  "a 50 kB bash": () => call("bash", { command: `cat > Source/Long.cs <<'END'\n${longText}END` }),
};

/** These must take linear time. Each gives the call for an input of a size. The command ends in a blocked call, so that it is checked in full and not run. */
const largeCalls = {
  "1 MB command": [
    1_000_000,
    (size: number) =>
      call("bash", { command: `exit; ${repeatToSize('echo "$(basename a/b.txt)" > build.log\n', size)}env` }),
  ],
  "2 MB file": [2_000_000, (size: number) => call("write", { path: source, content: repeatToSize(slice, size) })],
} as const;

/** The time from the call to the next request, after two small calls have loaded the hooks. */
async function measureLargeCall(project: ReturnType<typeof createBenchProject>, turn: ReturnType<typeof call>) {
  const { requests } = await project.run({ script: [typicalCalls.bash(), typicalCalls.write(0), turn] });
  return { ms: requests[3].at - requests[2].at };
}

/** Runs in this process, on output with a known value and a token on each line. */
async function measureRedaction(root: string, size: number) {
  const states = new Map();
  const state = (create) => states.getOrInsertComputed(create, () => create(context));
  const context = { cwd: root, projectRoot: root, agentDir: root, options: {}, state };
  const text = repeatToSize(`${slice}s3cret-value-7 ghp_${"a1".repeat(18)}\n`, size);
  const start = performance.now();
  const result = await redactResult({ toolName: "read", input: {}, content: [{ type: "text", text }] }, context);
  const ms = performance.now() - start;
  if (/s3cret|ghp_/.test(result.content[0].text)) throw new Error("The result was not redacted.");
  return { ms };
}

const hooks: Benchmark = async function* () {
  for (const piVersion of benchPiVersions) {
    const [ours, bare] = [createBenchProject(piVersion, files), createBenchProject(piVersion, files, { packages: [] })];
    for (const [tool, createCall] of Object.entries(typicalCalls)) {
      const times = await runInterleaved({
        ours: () => measureCallDuration(ours, createCall),
        bare: () => measureCallDuration(bare, createCall),
      });
      const label = `Added to a ${tool} by hooks and guidance`;
      const value = times.ours.ms - times.bare.ms;
      yield { label, piVersion, unit: "ms", value, baseline: ["bare Pi", times.bare.ms], limit: targetMs };
    }

    const timeHooks = createHookTimer(piVersion, files);
    const { inside } = await runInterleaved({ inside: () => timeHooks(smallAndLarge) });
    for (const [kind, value] of Object.entries(inside)) {
      yield { label: `Inside the hooks and guidance, for ${kind}`, piVersion, unit: "ms", value, limit: targetMs };
    }
  }

  const project = createBenchProject(pi1, files);
  const redaction = await runInterleaved({
    whole: () => measureRedaction(project.root, 5_000_000),
    tenth: () => measureRedaction(project.root, 500_000),
  });
  yield {
    label: "Redaction of a 5 MB result",
    piVersion: pi1,
    unit: "ms",
    value: redaction.whole.ms,
    baseline: ["a tenth", redaction.tenth.ms],
    limit: 12 * redaction.tenth.ms,
  };
  for (const [name, [size, createCall]] of Object.entries(largeCalls)) {
    const { whole, tenth } = await runInterleaved({
      whole: () => measureLargeCall(project, createCall(size)),
      tenth: () => measureLargeCall(project, createCall(size / 10)),
    });
    const label = `A ${name}, Pi's own work included`;
    yield { label, piVersion: pi1, unit: "ms", value: whole.ms, baseline: ["a tenth", tenth.ms], limit: 12 * tenth.ms };
  }
};

export default hooks;
