import type { Notice, ToolContext } from "@cratis/pi";
import type { Agent } from "./agents.ts";
import { selectTools, type ToolSelection } from "./allowlist.ts";
import { JobDirectory } from "./child/job-directory.ts";
import { spawnChild } from "./child-process.ts";
import type { Child, ChildRequest } from "./child-request.ts";
import { startInProcess } from "./in-process.ts";
import type { Options } from "./manifest.types.ts";
import { chooseModel, formatModel, type ModelChoice } from "./model.ts";
import { buildPrompt } from "./prompt.ts";

export type SubagentContext = ToolContext<Options["subagent"]>;

export interface AgentJob {
  agent: Agent;
  task: string;
  cwd: string;
}

export interface RunningAgent extends Child {
  /** Gives the child a user message, which it reads before its next request. */
  sendMessage(text: string): void;
  /** Resolves after `ended` with the errors of its host, such as an end-of-run check that has not passed. */
  errors: Promise<string[]>;
}

/** Returns 0 in the user's Pi, 1 in its child, and so on. */
export const getNestingDepth = (): number => Number(process.env.CRATIS_SUBAGENT_DEPTH) || 0;

const getModelFlags = ({ model, thinking }: ModelChoice): string[] => [
  ...(model ? ["--model", formatModel(model)] : []),
  ...(thinking ? ["--thinking", thinking] : []),
];

function getToolFlags({ isAllowlist, requested }: ToolSelection): string[] {
  if (!isAllowlist) return [];
  return requested.length > 0 ? ["--tools", requested.join(",")] : ["--no-tools"];
}

function reportUnavailableTools({ name, file }: Agent, names: string[], context: SubagentContext): void {
  if (names.length === 0 || context.sessionSignal.aborted) return;
  const list = [...new Set(names)].join(", ");
  context.notify(
    `Agent "${name}" runs without these tools, which Pi cannot offer as ${file} specifies: ${list}.`,
    "warning",
  );
}

/** Shows a child's `notices` to the user, and returns the errors among them. */
function reportNotices({ name }: Agent, notices: Notice[], context: SubagentContext): string[] {
  if (context.signal.aborted) return [];
  for (const { message, level } of notices) context.notify(`Agent "${name}": ${message}`, level);
  return notices.flatMap(({ message, level }) => (level === "error" ? message : []));
}

/** Starts a child Pi that appends to the session file `transcript`. */
export async function launchAgent(
  { agent, task, cwd }: AgentJob,
  transcript: string,
  context: SubagentContext,
): Promise<RunningAgent> {
  const { pi, piApi, signal } = context;
  signal.throwIfAborted();
  const prompt = buildPrompt(agent, context);
  if (!context.mayRun(agent)) {
    throw new Error(`${agent.file} has changed since the user allowed it. They can review it with /cratis trust.`);
  }
  const tools = selectTools(agent, context.capabilities("mcp-server"), piApi.getActiveTools());
  const available = agent.model ? pi.modelRegistry.getAvailable() : [];
  const choice = chooseModel(agent, available, { model: pi.model, thinking: piApi.getThinkingLevel() });
  for (const { text, level } of choice.notices) context.notify(text, level);

  const directory = new JobDirectory();
  const request: ChildRequest = {
    cwd,
    args: [...getModelFlags(choice), ...getToolFlags(tools), "--no-prompt-templates", "--session", transcript],
    env: { ...context.env, CRATIS_SUBAGENT_DEPTH: String(getNestingDepth() + 1), CRATIS_SUBAGENT_NAME: agent.name },
    // The prefix also prevents Pi from parsing `task` as a slash command.
    prompt: `Task: ${task}`,
    provider: choice.model?.provider,
    settings: { prompt, tools, maxTurns: agent.maxTurns },
    directory,
  };
  try {
    const child = (await startInProcess(request, context)) ?? (await spawnChild(request, context));
    let hasEnded = false;
    let messageCount = 0;
    const errors = child.ended
      .then(() => {
        hasEnded = true;
        reportUnavailableTools(agent, [...tools.unavailable, ...(directory.take("missing-tools") ?? [])], context);
        return reportNotices(agent, directory.take("notices") ?? [], context);
      })
      .finally(() => directory.remove())
      .catch(() => []);
    return {
      ...child,
      errors,
      sendMessage: (text) => void (hasEnded || directory.write(`message-${messageCount++}`, text)),
    };
  } catch (error) {
    directory.remove();
    throw error;
  }
}
