import type { ModelRequest, Turn } from "@cratis/pi/testing";

export const createAgentFile = (frontMatter: string, prompt = "You help."): string =>
  `---\n${frontMatter}\n---\n${prompt}\n`;

/** Returns the task of a child's request, or undefined for the parent's. */
export const getTask = ({ messages }: ModelRequest): string | undefined =>
  messages[0]?.text.startsWith("Task: ") ? messages[0].text.slice("Task: ".length) : undefined;

/** Returns a model script that answers the parent with `turns` and each child with `replyToChild`. */
export function createDelegationScript(
  turns: Turn[],
  replyToChild: (task: string, request: ModelRequest) => Turn | Promise<Turn>,
) {
  const remainingTurns = [...turns];
  return (request: ModelRequest) => {
    const task = getTask(request);
    return task === undefined ? (remainingTurns.shift() ?? "Done.") : replyToChild(task, request);
  };
}

export const getToolResults = ({ messages }: ModelRequest): string[] =>
  messages.filter(({ role }) => role === "tool").map(({ text }) => text);
