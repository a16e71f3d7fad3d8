import { copyFileSync } from "node:fs";
import { call, type Files, type TestProject } from "@cratis/pi/testing";
import { type Benchmark, benchPiVersions, createBenchProject, roundCount, runInterleaved } from "./support/measure.ts";
import { applicationProject, measureCallDuration, measureStartUp } from "./support/pi-runs.ts";

const deepDirectory = Array.from({ length: 30 }, (_, level) => `d${level}`).join("/");

const generateRules = (count: number): Files => ({
  ".cratis/ai.json": { ...applicationProject[".cratis/ai.json"], plugins: ["./team"] },
  ...Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `team/rules/r${index}.md`,
      `---\napplyTo: "**/area${index}/**/*.{cs,ts}"\n---\nRule ${index}.\n`,
    ]),
  ),
});

function generateSession(project: TestProject, messages: number): string {
  const timestamp = new Date().toISOString();
  const usage = {
    input: 1,
    output: 1,
    cacheRead: 0,
    cacheWrite: 0,
    totalTokens: 2,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
  };
  const assistant = {
    role: "assistant",
    api: "openai-completions",
    provider: "scripted",
    model: "scripted",
    usage,
    stopReason: "toolUse",
  };
  const entries = Array.from({ length: messages }, (_, index) => {
    const toolCallId = `call${index >> 1}`;
    const message =
      index % 2 === 0
        ? {
            ...assistant,
            content: [{ type: "toolCall", id: toolCallId, name: "read", arguments: { path: `Source/F${index}.txt` } }],
          }
        : {
            role: "toolResult",
            toolCallId,
            toolName: "read",
            content: [{ type: "text", text: "Some text. ".repeat(20) }],
            isError: false,
          };
    return {
      type: "message",
      id: `m${index}`,
      parentId: index ? `m${index - 1}` : null,
      timestamp,
      message: { ...message, timestamp: 0 },
    };
  });
  const header = { type: "session", version: 3, id: crypto.randomUUID(), timestamp, cwd: project.root };
  return `${[header, ...entries].map((entry) => JSON.stringify(entry)).join("\n")}\n`;
}

const scenarios = [
  { name: "50 rules", files: generateRules(50) },
  { name: "500 rules", files: generateRules(500) },
  { name: "a directory 30 deep", files: { ...applicationProject, [`${deepDirectory}/.keep`]: "" }, cwd: deepDirectory },
  { name: "200 resumed messages", files: applicationProject, messages: 200 },
  { name: "2,000 resumed messages", files: applicationProject, messages: 2000 },
];

export default (async function* () {
  for (const piVersion of benchPiVersions) {
    for (const { name, files, cwd, messages } of scenarios) {
      const createCase = (project: TestProject) => {
        if (messages) project.write({ "stored.jsonl": generateSession(project, messages) });
        const options = () => {
          if (messages) copyFileSync(project.path("stored.jsonl"), project.path("resumed.jsonl"));
          return { cwd, args: messages ? ["--session", project.path("resumed.jsonl")] : [] };
        };
        const write = (index: number) => call("write", { path: `Source/for_A/F${index}.cs`, content: "class F;\n" });
        return async () => ({
          start: (await measureStartUp(project, options())).ms,
          write: (await measureCallDuration(project, write, options(), 25)).ms,
        });
      };
      const cases = {
        bare: createCase(createBenchProject(piVersion, files, { packages: [] })),
        ours: createCase(createBenchProject(piVersion, files)),
      };
      const { bare, ours } = await runInterleaved(cases, Math.ceil(roundCount / 2));
      yield {
        label: `Start added, ${name}`,
        piVersion,
        unit: "ms",
        value: ours.start - bare.start,
        baseline: ["bare Pi", bare.start],
      };
      yield {
        label: `Each write added, ${name}`,
        piVersion,
        unit: "ms",
        value: ours.write - bare.write,
        baseline: ["bare Pi", bare.write],
        limit: 3,
      };
    }
  }
} satisfies Benchmark);
