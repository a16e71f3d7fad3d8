import { readFileSync } from "node:fs";
import type { RunOptions, ScriptedCall, TestProject } from "@cratis/pi/testing";
import { hasExited } from "../../support/processes.ts";
import { startTmux } from "../../support/tmux.ts";
import { waitUntil } from "../../support/wait.ts";
import { getMarkerEnv, readLoadTime } from "./load-time.ts";
import { computeMedian } from "./measure.ts";

export const applicationProject = {
  ".cratis/ai.json": {
    profiles: ["cratis/application/csharp"],
    languages: ["csharp", "typescript"],
    capabilities: { clax: true },
  },
};

/** The most memory that a process has held, in MB. Linux only. */
export function getPeakMemory(pid: number): number {
  if (process.platform !== "linux") return Number.NaN;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

/** The time to the first request: `ms` after Pi has loaded its modules, and `totalMs` after its spawn. */
export async function measureStartUp(project: TestProject, options: RunOptions = {}) {
  const start = performance.now();
  const [first] = (await project.run({ ...options, env: { ...options.env, ...getMarkerEnv(project) } })).requests;
  return { ms: first.at - readLoadTime(project), totalMs: first.at - start, chars: first.chars };
}

/** As `measureStartUp`, in RPC mode. */
export async function measureRpcStartUp(project: TestProject, prompt: string) {
  const pi = await project.start({ env: getMarkerEnv(project) });
  await pi.prompt(prompt);
  await pi.close();
  return { ms: pi.requests[0].at - readLoadTime(project) };
}

/** As `measureStartUp`, in a terminal, with `prompt` on the command line of `pi`. */
export async function measureTerminalStartUp(project: TestProject, pi: string[], prompt: string) {
  const model = await project.serveModel([]);
  const variables = Object.entries(getMarkerEnv(project)).map(([name, value]) => `${name}=${value}`);
  const runTmux = startTmux(project, ["env", ...variables, ...pi, prompt]);
  const pid = Number(runTmux("display-message", "-p", "#{pane_pid}"));
  try {
    return { ms: (await waitUntil(() => model.requests[0])).at - readLoadTime(project) };
  } finally {
    runTmux("kill-server");
    await waitUntil(() => hasExited(pid));
    model.close();
  }
}

/** Pi's memory after it has answered one prompt. */
export async function measureMemory(project: TestProject, options: RunOptions = {}) {
  const pi = await project.start(options);
  await pi.prompt();
  const megabytes = getPeakMemory(pi.child.pid);
  await pi.close();
  return { megabytes };
}

/** The median time from one request to the next when each is answered with a call, less the first calls. */
export async function measureCallDuration(
  project: TestProject,
  createCall: (index: number) => ScriptedCall,
  options: RunOptions = {},
  calls = 60,
) {
  const { requests, results } = await project.run({
    ...options,
    script: Array.from({ length: calls }, (_, index) => createCall(index)),
  });
  const failed = results.find(({ isError }) => isError);
  if (failed) throw new Error(`A measured call failed: ${failed.text}`);
  const gaps = requests.slice(1).map((request, index) => request.at - requests[index].at);
  return { ms: computeMedian(gaps.slice(5)), firstMs: gaps[0] };
}
