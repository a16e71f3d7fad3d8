import { dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { stripFrontMatter } from "../../base/normalize-front-matter.ts";
import { readText } from "../../base/text.ts";
import {
  areSkillCommandsEnabled,
  commandFileDirectory,
  expandQueuedInput,
  getPiSkillFiles,
  skipsInputEventWhenQueuing,
} from "../../pi/skills.ts";
import { isTerminal } from "../../pi/terminal.ts";
import { prepareCommandDirectory } from "../../runtime/command-directory.ts";
import { readMarkdownBody } from "../../runtime/markdown-body.ts";
import { createCommandFile, type Skill } from "../../runtime/skill-files.ts";
import type { Activation } from "../kind.ts";
import { rejectAmbiguousCommand } from "../shared/ambiguous-command.ts";
import { addCommandSuggestions, createSuggestion } from "../shared/completion.ts";
import { reportUnsentCommand } from "../shared/unsent-command.ts";

/** Makes `/skill:name` expand each of `skills` as Pi expands its own, which take precedence. */
export function registerSkillCommands(skills: Skill[], activation: Activation): void {
  const { pi, ctx: startContext, runtime } = activation;
  const tryExpand = (skill: Skill, line: string, ctx: ExtensionContext): string | undefined => {
    const { capability, options } = skill;
    try {
      // Another extension can add a skill of this name after activation.
      const piFile = getPiSkillFiles(pi).get(capability.name);
      const file = piFile ?? capability.file;
      const body = piFile
        ? stripFrontMatter(readText(piFile))
        : readMarkdownBody(capability, runtime.workspace.config, options);
      const block = `<skill name="${capability.name}" location="${file}">\nReferences are relative to ${dirname(file)}.\n\n${body.trim()}\n</skill>`;
      return [block, line.trim()].filter(Boolean).join("\n\n");
    } catch (error) {
      reportUnsentCommand(`skill:${capability.name}`, error, ctx);
      return undefined;
    }
  };

  const parseCommand = (text: string): { skill: Skill; line: string } | undefined => {
    const [, name, line = ""] = /^\/skill:(\S+)(.*)$/s.exec(text) ?? [];
    const skill = name && skills.find(({ capability }) => capability.name === name);
    return skill ? { skill, line } : undefined;
  };

  pi.on("input", ({ text }, ctx) => {
    const command = parseCommand(text);
    if (!command) return rejectAmbiguousCommand("skill", text, ctx, activation);
    const expanded = tryExpand(command.skill, command.line, ctx);
    return expanded === undefined ? { action: "handled" } : { action: "transform", text: expanded };
  });

  // Print mode has no queue and no completion.
  if (!startContext.hasUI || skills.length === 0) return;
  expandQueuedInput(pi, startContext, (text, ctx) => {
    const command = parseCommand(text);
    return command && tryExpand(command.skill, command.line, ctx);
  });
  const listUnreplacedSkills = (): Skill[] => {
    const piSkills = getPiSkillFiles(pi);
    return skills.filter(({ capability }) => !piSkills.has(capability.name));
  };
  // `registerCommand` would not do: Pi gives an extension's command no images, and cannot queue it.
  if (!isTerminal(startContext)) {
    // An RPC client completes from `get_commands`, which lists only what Pi has loaded.
    pi.on("resources_discover", () => {
      const isExpandedByPi = skipsInputEventWhenQueuing(startContext);
      const files = listUnreplacedSkills()
        .map((skill) => createCommandFile(skill, isExpandedByPi, runtime))
        .filter((file) => file !== undefined);
      return { skillPaths: prepareCommandDirectory(commandFileDirectory, files, runtime) };
    });
    return;
  }
  const { cwd, agentDir } = runtime.workspace.config;
  const listCommands = () =>
    (areSkillCommandsEnabled(pi, cwd, agentDir) ? listUnreplacedSkills() : []).map(({ capability }) =>
      createSuggestion(`skill:${capability.name}`, capability.description),
    );
  startContext.ui.addAutocompleteProvider((base) => addCommandSuggestions(base, listCommands));
}
