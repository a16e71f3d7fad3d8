import { type CommandContext, selectInPages, toPrintable } from "@cratis/pi";
import { getRegistry, parseRunId, type RunRegistry } from "./registry.ts";
import { formatProgress } from "./report.ts";
import { readTranscript } from "./transcript.ts";

type PiContext = NonNullable<CommandContext["pi"]>;

const usage = "Usage: /subagents [list | open <id> | steer <id> [message] | stop <id>]";

async function openTranscript(id: number, registry: RunRegistry, { hasUI, ui }: PiContext): Promise<string> {
  const { agent, transcript } = registry.getRun(id);
  const text = await readTranscript(transcript);
  if (!hasUI) return text;
  await ui.editor(toPrintable(`Transcript of #${id} ${agent}. Edits are discarded.`), text);
  return `The transcript is in ${transcript}`;
}

/** `draft` fills the dialog. */
async function steerRun(
  id: number,
  draft: string,
  registry: RunRegistry,
  { ui }: PiContext,
): Promise<string | undefined> {
  const { agent } = registry.getRun(id);
  if (!registry.active.has(id)) return registry.steer(id, draft);
  const message = (await ui.editor(toPrintable(`Message to #${id} ${agent}`), draft))?.trim();
  return message ? registry.steer(id, message) : undefined;
}

/** Asks for a run and then, if it is active, for an action. */
async function pickRun(registry: RunRegistry, pi: PiContext): Promise<string | undefined> {
  const runs = [...registry.runs.values()].reverse();
  const idsByRow = new Map(runs.map((run) => [toPrintable(formatProgress(run)), run.id]));
  const id = idsByRow.get((await selectInPages(pi, "Agent runs", [...idsByRow.keys()])) ?? "");
  if (id === undefined) return undefined;
  const action = registry.active.has(id)
    ? await pi.ui.select(`Run ${id}`, ["Open transcript", "Steer", "Stop"])
    : "Open";
  if (action === "Steer") return steerRun(id, "", registry, pi);
  if (action === "Stop") return registry.stop(id, "user");
  return action && openTranscript(id, registry, pi);
}

export default async function manageRuns(
  [action, idText = ""]: string[],
  context: CommandContext,
): Promise<string | undefined> {
  const { pi, argumentText = "" } = context;
  if (!pi) throw new Error("Agent runs belong to a session. Use /subagents inside Pi.");
  const registry = getRegistry(context);
  if (!action || action === "list") {
    if (registry.runs.size === 0) return "No agent has run in this session.";
    return !action && pi.hasUI ? pickRun(registry, pi) : [...registry.runs.values()].map(formatProgress).join("\n");
  }
  const id = idText ? parseRunId(idText) : 0;
  if (id && action === "stop") return registry.stop(id, "user");
  if (id && action === "steer") return steerRun(id, argumentText.replace(/^\s*\S+\s+\S+\s*/, ""), registry, pi);
  if (id && action === "open") return openTranscript(id, registry, pi);
  throw new Error(usage);
}
