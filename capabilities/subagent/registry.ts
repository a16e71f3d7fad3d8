import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BaseContext, type Context, createOutputDirectory } from "@cratis/pi";
import { reportInterruptedRuns } from "./interruption.ts";
import type { AgentJob, RunningAgent } from "./launch.ts";
import { recordTranscriptUse, removeExpiredTranscripts, retentionDays } from "./retention.ts";
import { createWidget } from "./widget.ts";

/** The state of a run. It is shown as progress and stored in the result's `details`. */
export interface AgentRun {
  id: number;
  agent: string;
  cwd: string;
  /** A "skipped" run is a step of a chain that stopped earlier. */
  status: "waiting" | "running" | "done" | "failed" | "stopped" | "skipped";
  /** The text of the agent's latest reply. Once `status` is "done", its answer. */
  output: string;
  error?: string;
  /** The agent's latest tool call. */
  activity?: string;
  model?: string;
  usage: { turns: number; input: number; output: number; cost: number };
  /** The child's session file. */
  transcript: string;
}

/** A run that is waiting or running. */
export interface ActiveRun {
  run: AgentRun;
  job: AgentJob;
  isBackground: boolean;
  /** Aborts with "model" or "user": who stopped the run. */
  controller: AbortController;
  /** The steering messages that the child has not read yet. */
  unreadMessages: string[];
  recentCalls: string[];
  child?: RunningAgent;
  finished: PromiseWithResolvers<void>;
}

/** Accepts "1" and "#1", as rows show it. */
export function parseRunId(text: string): number {
  const id = Number(/^#?(\d+)$/.exec(text.trim())?.[1]);
  if (Number.isNaN(id)) throw new Error(`"${text}" is not the id of a run. An id is a number, such as 1 or #1.`);
  return id;
}

const entryType = "cratis-subagent-run";

/** The runs of one session. They are stored in it, so that they can be continued after a reload or a resume. */
export class RunRegistry {
  readonly runs = new Map<number, AgentRun>();
  readonly active = new Map<number, ActiveRun>();
  readonly refreshWidget: () => void;
  readonly #context: Context;
  #transcriptDirectory: string | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.refreshWidget = createWidget(context, this.active);
    reportInterruptedRuns(context, this.active);
    for (const entry of context.pi.sessionManager.getEntries()) {
      if (entry.type !== "custom" || entry.customType !== entryType) continue;
      const run = entry.data as AgentRun;
      this.runs.set(run.id, structuredClone({ ...run, status: run.status === "waiting" ? "stopped" : run.status }));
    }
  }

  getRun(id: number): AgentRun {
    const run = this.runs.get(id);
    if (!run)
      throw new Error(`No agent run has the id ${id}. The ids are: ${[...this.runs.keys()].join(", ") || "none"}.`);
    return run;
  }

  /** Adds a waiting run of `job`, which continues `previous` if that is given. */
  add(job: AgentJob, isBackground: boolean, previous?: AgentRun): ActiveRun {
    if (previous && !existsSync(previous.transcript)) {
      // Without a transcript, the agent would not know its first task either.
      const cause =
        previous.usage.turns > 0
          ? `its transcript is gone. Transcripts are kept for ${retentionDays} days`
          : "it has no transcript, because it ended before its first reply";
      throw new Error(`Run ${previous.id} cannot be continued: ${cause}. Start a new run with the whole task.`);
    }
    const run: AgentRun = {
      id: previous?.id ?? this.runs.size + 1,
      agent: job.agent.name,
      cwd: job.cwd,
      status: "waiting",
      output: "",
      usage: { turns: 0, input: 0, output: 0, cost: 0, ...previous?.usage },
      transcript: previous?.transcript ?? join(this.#getTranscriptDirectory(), `${crypto.randomUUID()}.jsonl`),
    };
    recordTranscriptUse(run.transcript);
    const controller = new AbortController();
    const finished = Promise.withResolvers<void>();
    const active: ActiveRun = { run, job, isBackground, controller, unreadMessages: [], recentCalls: [], finished };
    this.runs.set(run.id, run);
    this.active.set(run.id, active);
    this.#store(run);
    return active;
  }

  finish({ run, finished }: ActiveRun): void {
    if (run.status === "waiting") run.status = "skipped";
    this.active.delete(run.id);
    finished.resolve();
    this.#store(run);
    this.refreshWidget();
  }

  /** Queues `text` for the next turn of the run `id`. */
  steer(id: number, text: string): string {
    const run = this.getRun(id);
    const active = this.active.get(id);
    if (!active) throw new Error(`Run ${id} has already ended: ${run.status}. Ask the model to continue it.`);
    const message = `Update to your task: ${text}`;
    // Pi delivers one steering message in each turn.
    const earlierCount = active.unreadMessages.push(message) - 1;
    active.child?.sendMessage(message);
    const time = earlierCount === 0 ? "before its next turn" : `after ${earlierCount} unread, one in each turn`;
    return `Run ${id} (${run.agent}) will read the message ${time}.`;
  }

  /** Stops the run `id`, and waits until its processes have exited. A waiting run ends when its turn comes. */
  async stop(id: number, requester: "model" | "user"): Promise<string> {
    const run = this.getRun(id);
    const active = this.active.get(id);
    if (!active) return `Run ${id} has already ended: ${run.status}.`;
    active.controller.abort(requester);
    if (run.status === "running") await active.finished.promise;
    return `Run ${id} (${run.agent}) is stopped.`;
  }

  /** Omits the answer, which is in the transcript. */
  #store(run: AgentRun): void {
    const { piApi, sessionSignal } = this.#context;
    if (!sessionSignal.aborted) piApi.appendEntry(entryType, structuredClone({ ...run, output: "" }));
  }

  /** A session that is not saved leaves no transcript either. */
  #getTranscriptDirectory(): string {
    if (this.#transcriptDirectory) return this.#transcriptDirectory;
    const { agentDir, pi, onShutdown } = this.#context;
    const isSaved = pi.sessionManager.getSessionFile() !== undefined;
    const root = join(agentDir, "cratis", "subagents");
    const directory = isSaved ? join(root, pi.sessionManager.getSessionId()) : createOutputDirectory();
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const usedTranscripts = [...this.runs.values()].map(({ transcript }) => transcript);
    const cleanup = removeExpiredTranscripts(root, [directory, ...usedTranscripts.map(dirname)]);
    onShutdown(async () => {
      await cleanup;
      await Promise.all(this.active.values().map(({ finished }) => finished.promise));
      if (!isSaved) rmSync(directory, { recursive: true, force: true });
    });
    this.#transcriptDirectory = directory;
    return directory;
  }
}

const createRegistry = (context: BaseContext): RunRegistry => new RunRegistry(context as Context);

/** `context` must be that of a tool or a slash command. */
export const getRegistry = (context: BaseContext): RunRegistry => context.state(createRegistry);
