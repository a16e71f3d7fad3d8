import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { expandQueuedInput, skipsInputEventWhenQueuing } from "../../pi/skills.ts";
import { isTerminal } from "../../pi/terminal.ts";
import { sendUserPrompt } from "../../pi/user-prompt.ts";
import type { PlannedCapability } from "../../plan/plan.ts";
import { listActiveCapabilities } from "../../plan/queries.ts";
import { prepareCommandDirectory } from "../../runtime/command-directory.ts";
import type { Activation } from "../kind.ts";
import { rejectAmbiguousCommand } from "../shared/ambiguous-command.ts";
import { addCommandSuggestions, createSuggestion } from "../shared/completion.ts";
import { reportUnsentCommand } from "../shared/unsent-command.ts";
import { createTemplateFile, expandTemplateBody, isTemplateName } from "./template-file.ts";

type Prompt = PlannedCapability<"prompt">;

/** The commands of Pi's terminal UI, which `getCommands` does not list, and the host's own. */
const reservedNames = [
  ...["bug", "changelog", "clone", "compact", "copy", "debug", "export", "fork", "hotkeys", "import", "login"],
  ...["logout", "model", "name", "new", "quit", "reload", "resume", "scoped-models", "session", "settings", "share"],
  ...["thinking", "tree", "trust", "cratis"],
];

const getQualifiedName = ({ capability: { plugin, name, unqualifiedName = name } }: Prompt): string =>
  `${plugin}:${unqualifiedName}`;

/** Returns the prompts by command name. A name that Pi, the user or a command has stays theirs. */
function assignNames(active: Prompt[], { pi, runtime }: Activation): Map<string, Prompt> {
  const commands = listActiveCapabilities(runtime.workspace.plan, "command").map(({ name }) => name);
  const taken = new Set([...reservedNames, ...commands, ...pi.getCommands().map(({ name }) => name)]);
  return new Map(
    active.map((planned) => [
      taken.has(planned.capability.name) ? getQualifiedName(planned) : planned.capability.name,
      planned,
    ]),
  );
}

/** Makes each prompt a slash command that reads its file on use. */
export function registerPrompts(active: Prompt[], activation: Activation): void {
  const { pi, ctx: startContext, runtime, toolbox } = activation;
  if (toolbox.facts.arePromptsDisabled) return;
  const prompts = assignNames(active, activation);

  // `<plugin>:<name>` always works, as in Claude Code.
  const parseCommand = (text: string): { planned: Prompt; name: string; line: string } | undefined => {
    const [, name, line = ""] = /^\/(\S+)(.*)$/s.exec(text) ?? [];
    const planned = name && (prompts.get(name) ?? active.find((candidate) => getQualifiedName(candidate) === name));
    return name && planned ? { planned, name, line } : undefined;
  };

  const tryExpand = async (planned: Prompt, name: string, line: string, ctx: ExtensionContext) => {
    try {
      const { expandPrompt } = await import("./expand.ts");
      const { statistics } = runtime;
      const { id } = planned.capability;
      const text = await statistics.measureCall(id, () =>
        expandPrompt(planned, { name, line: line.trim() }, ctx, activation),
      );
      statistics.getCapabilityCounters(id).chars += text.length;
      return text;
    } catch (error) {
      reportUnsentCommand(name, error, ctx);
      return undefined;
    }
  };

  pi.on("input", async ({ text, source }, ctx) => {
    if (source === "extension") return undefined;
    const command = parseCommand(text);
    if (!command) return rejectAmbiguousCommand("prompt", text, ctx, activation);
    const expanded = await tryExpand(command.planned, command.name, command.line, ctx);
    return expanded === undefined ? { action: "handled" } : { action: "transform", text: expanded };
  });

  // Print mode has no completion to offer.
  if (!startContext.hasUI) return;
  // Pi expands a queued command only if it has a template of that name, which most qualified names lack.
  expandQueuedInput(pi, startContext, (text) => {
    const command = parseCommand(text);
    if (!command || prompts.has(command.name)) return undefined;
    const { capability } = command.planned;
    return runtime.reporter.tryRead(capability.file, () =>
      expandTemplateBody(capability, command, runtime.workspace.config),
    );
  });
  if (isTerminal(startContext) && !skipsInputEventWhenQueuing(startContext)) {
    // Unlike a template, a suggestion costs the start nothing.
    const listCommands = () =>
      [...prompts].map(([name, { capability }]) => createSuggestion(name, capability.description));
    startContext.ui.addAutocompleteProvider((base) => addCommandSuggestions(base, listCommands));
    return;
  }
  const { templates = [], commands = [] } = Object.groupBy(prompts, ([name]) =>
    isTemplateName(name) ? "templates" : "commands",
  );
  pi.on("resources_discover", () => {
    const files = templates
      .map(([name, { capability }]) =>
        runtime.reporter.tryRead(capability.file, () => createTemplateFile(name, capability, runtime.workspace.config)),
      )
      .filter((file) => file !== undefined);
    return { promptPaths: prepareCommandDirectory("prompts", files, runtime) };
  });
  // Only a last resort: Pi gives an extension's command no images, and cannot queue it.
  for (const [name, planned] of commands) {
    pi.registerCommand(name, {
      description: planned.capability.description,
      async handler(line, ctx) {
        const expanded = await tryExpand(planned, name, line, ctx);
        if (expanded !== undefined) sendUserPrompt(pi, expanded);
      },
    });
  }
}
