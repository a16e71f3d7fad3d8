import { call, type ModelRequest, type ScriptedCall, type TestProject } from "@cratis/pi/testing";
import { createAgentFile } from "../capabilities/subagent/support.ts";
import { pi1, resolvePeerPath } from "../support/pi-versions.ts";
import { type Benchmark, benchPiVersions, createBenchProject, otherBuild, runInterleaved } from "./support/measure.ts";
import { applicationProject, measureStartUp } from "./support/pi-runs.ts";

const prompt = "You are the echo agent.";
const delegation = { agent: "echo", task: "Say hello." };

function addEchoAgent(project: TestProject, tools = "read"): TestProject {
  project.write(
    { "agents/echo.md": createAgentFile(`name: echo\ndescription: Echoes.\ntools: ${tools}`, prompt) },
    project.agentDir,
  );
  return project;
}

/** From the last of `calls` to the child's first request, and to the request that carries its answer. */
async function measureDelegation(project: TestProject, calls: ScriptedCall[]) {
  const isChild = ({ system }: ModelRequest) => system.includes(prompt);
  const remainingCalls = [...calls];
  const { requests, results } = await project.run({
    script: (request) => (isChild(request) ? "Hello." : (remainingCalls.shift() ?? "Done.")),
  });
  if (!results.at(-1).text.includes("Hello.")) throw new Error(`The child did not answer: ${results.at(-1).text}`);
  const [callRequest, answerRequest] = requests.filter((request) => !isChild(request)).slice(calls.length - 1);
  return { ms: requests.find(isChild).at - callRequest.at, answerMs: answerRequest.at - callRequest.at };
}

export default (async function* () {
  for (const piVersion of benchPiVersions) {
    const bare = createBenchProject(piVersion, {}, { packages: [] });
    const ours = addEchoAgent(createBenchProject(piVersion, applicationProject));
    const withShell = addEchoAgent(createBenchProject(piVersion, applicationProject), "read, bash");
    const peer = addEchoAgent(createBenchProject(pi1, {}, { packages: [resolvePeerPath("pi-subagents")] }));
    const other =
      otherBuild && addEchoAgent(createBenchProject(piVersion, applicationProject, { packages: [otherBuild] }));
    const peerCalls = [call("subagents_enable"), call("subagent", { ...delegation, async: false })];
    const times = await runInterleaved<string, string>({
      bare: () => measureStartUp(bare),
      ours: () => measureDelegation(ours, [call("subagent", delegation)]),
      withShell: () => measureDelegation(withShell, [call("subagent", delegation)]),
      ...(other && { other: () => measureDelegation(other, [call("subagent", delegation)]) }),
      ...(piVersion === pi1 && { theirs: () => measureDelegation(peer, peerCalls) }),
    });
    const start = {
      label: "Subagent: call to its first request",
      piVersion,
      unit: "ms",
      value: times.ours.ms,
    } as const;
    const starts = [
      start,
      { ...start, label: "Subagent with a shell: call to its first request", value: times.withShell.ms },
    ];
    for (const row of starts) {
      yield { ...row, baseline: ["bare Pi's start", times.bare.totalMs] };
      if (other) yield { ...row, baseline: ["BENCH_COMPARE", times.other.ms] };
      if (times.theirs) yield { ...row, baseline: ["pi-subagents", times.theirs.ms], limit: times.theirs.ms / 2 };
    }
    if (!times.theirs) continue;
    const baseline: [string, number] = ["pi-subagents", times.theirs.answerMs];
    yield { label: "Subagent: call to its answer", piVersion, unit: "ms", value: times.ours.answerMs, baseline };
  }
} satisfies Benchmark);
