import { statSync } from "node:fs";
import {
  createLateSender,
  type LateMessage,
  type LateSender,
  messageOf,
  resolvePath,
  type ToolResult,
} from "@cratis/pi";
import { findAgent, listAgents } from "./agents.ts";
import { type AgentJob, getNestingDepth, type SubagentContext } from "./launch.ts";
import type { Arguments } from "./manifest.types.ts";
import { type ActiveRun, type AgentRun, getRegistry, parseRunId } from "./registry.ts";
import { formatOutcome, formatProgress, formatReport, type RunMode } from "./report.ts";
import { runJob } from "./run.ts";

type SubagentRequest = Arguments["subagent"];
type TaskSpec = Pick<SubagentRequest, "agent" | "task" | "cwd">;

const maxParallelJobs = 4;
const maxBackgroundRuns = 16;
const maxListedRuns = 20;

/** Models fill unused parameters with empty values, so an empty value counts as absent. */
function getRequestedModes({ agent, task, tasks = [], chain = [] }: SubagentRequest): [RunMode, TaskSpec[]][] {
  const modes: [RunMode, TaskSpec[]][] = [
    ["single", agent || task ? [{ agent, task }] : []],
    ["parallel", tasks],
    ["chain", chain],
  ];
  return modes.filter(([, steps]) => steps.length > 0);
}

function createJob({ agent: name = "", task = "", cwd }: TaskSpec, context: SubagentContext): AgentJob {
  const agent = findAgent(context.capabilities("agent"), name);
  if (!task.trim()) throw new Error(`"task" is missing or empty for agent "${agent.name}".`);
  const directory = resolvePath(cwd || ".", context.cwd);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`"cwd" is not a directory: ${directory}`);
  return { agent, task, cwd: directory };
}

async function runJobs(mode: RunMode, queue: ActiveRun[], context: SubagentContext): Promise<AgentRun[]> {
  const registry = getRegistry(context);
  const runs = queue.map(({ run }) => run);
  const showProgress = (): void => {
    context.progress(runs.map(formatProgress).join("\n"));
    registry.refreshWidget();
  };
  let previous: AgentRun | undefined;
  const queueIterator = queue.values();
  const runWorker = async (): Promise<void> => {
    for (const active of queueIterator) {
      const { job, run } = active;
      const task = mode === "chain" ? job.task.split("{previous}").join(previous?.output ?? "") : job.task;
      const isSkipped = mode === "chain" && previous && previous.status !== "done";
      if (!isSkipped) await runJob({ ...job, task }, active, context, showProgress);
      registry.finish(active);
      previous = run;
    }
  };
  await Promise.all(Array.from({ length: mode === "parallel" ? maxParallelJobs : 1 }, runWorker));
  return runs;
}

const createSender = ({ piApi, pi, sessionSignal }: SubagentContext): LateSender =>
  createLateSender(piApi, pi, "subagent", sessionSignal);

function startInBackground(mode: RunMode, queue: ActiveRun[], context: SubagentContext): string {
  const names = queue.map(({ run }) => `#${run.id} ${run.agent}`).join(", ");
  const finished = runJobs(mode, queue, { ...context, signal: context.sessionSignal, progress: () => undefined });
  const createMessage = (runs: AgentRun[]): LateMessage | undefined => {
    const requesters: unknown[] = queue.map(({ controller }) => controller.signal.reason);
    if (requesters.every((requester) => requester === "model")) return undefined;
    // After the user's stop there is no answer to act on, unless a parallel task has one.
    const isStopped = requesters.includes("user") && (mode !== "parallel" || requesters.every(Boolean));
    return { text: `Background result of ${names}:\n\n${formatReport(mode, runs)}`, startsTurn: !isStopped };
  };
  context.state(createSender)(finished.then(createMessage).catch((error) => `${names} failed: ${messageOf(error)}`));
  return `Started in the background: ${names}. The answer will arrive as a message; do not poll for it.`;
}

/** Runs `jobs`, or continues `previous` with the only one. */
async function startJobs(
  mode: RunMode,
  jobs: AgentJob[],
  { background }: SubagentRequest,
  context: SubagentContext,
  previous?: AgentRun,
): Promise<ToolResult | string> {
  const registry = getRegistry(context);
  // An agent's process ends with its answer, so it cannot wait for a later message.
  const isBackground = background === true && getNestingDepth() === 0;
  if (isBackground && registry.active.size >= maxBackgroundRuns)
    throw new Error(
      `${registry.active.size} runs are active; the limit is ${maxBackgroundRuns}. Wait for one, or stop one.`,
    );
  const queue = jobs.map((job) => registry.add(job, isBackground, previous));
  if (isBackground) return startInBackground(mode, queue, context);
  const results = await runJobs(mode, queue, context);
  const failureCount = results.filter(({ status }) => status !== "done").length;
  return {
    content: [{ type: "text", text: formatReport(mode, results) }],
    details: { mode, results },
    isError: mode === "parallel" ? failureCount === results.length : failureCount > 0,
  };
}

/** Stops, steers, continues or describes the run `id`. */
async function controlRun(
  id: number,
  request: SubagentRequest,
  context: SubagentContext,
): Promise<ToolResult | string> {
  const registry = getRegistry(context);
  if (request.stop) return registry.stop(id, "model");
  const run = registry.getRun(id);
  const active = registry.active.get(id);
  const task = request.task?.trim();
  if (!task) {
    const outcome = !active && (run.output || run.error) ? [formatOutcome(run)] : [];
    return [formatProgress(run), `Transcript: ${run.transcript}`, ...outcome].join("\n");
  }
  if (!active) return startJobs("single", [createJob({ ...run, task }, context)], request, context, run);
  return registry.steer(id, task);
}

function listAgentsAndRuns(context: SubagentContext): string {
  const { runs, active } = getRegistry(context);
  const listed = [...runs.values()].filter(({ id }) => active.has(id) || id > runs.size - maxListedRuns);
  const runRows = listed.length > 0 ? ["", "Runs:", ...listed.map(formatProgress)] : [];
  return [listAgents(context.capabilities("agent")), ...runRows].join("\n");
}

export default async function runSubagent(
  request: SubagentRequest,
  context: SubagentContext,
): Promise<ToolResult | string> {
  const { maxDepth } = context.options;
  if (getNestingDepth() >= maxDepth)
    throw new Error(`Agent nesting has reached "maxDepth" (${maxDepth}). Do this task yourself.`);
  const [requestedMode, ...otherModes] = getRequestedModes(request);
  const [mode, steps] = requestedMode ?? [];
  const id = request.id?.trim() ? parseRunId(request.id) : 0;
  if (otherModes.length > 0 || (id && mode && mode !== "single"))
    throw new Error('Give only one of: "agent" and "task", "tasks", "chain", "id".');
  if (id) return controlRun(id, request, context);
  if (request.stop) throw new Error('"stop" needs the "id" of a run.');
  if (!mode || !steps) return listAgentsAndRuns(context);

  // Validate every step before the first one starts.
  const jobs = steps.map((step) => createJob({ ...step, cwd: step.cwd || request.cwd }, context));
  return startJobs(mode, jobs, request, context);
}
