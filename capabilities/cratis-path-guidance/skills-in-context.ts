import { dirname, sep } from "node:path";
import {
  addedTexts,
  isInside,
  type Message,
  resolvePath,
  shellCommands,
  type ToolEvent,
  targetPaths,
} from "@cratis/pi";
import type { SkillCandidate } from "./skill-candidates.ts";

export const hintHeading = "[cratis-path-guidance]";

const readerPrograms = ["cat", "sed", "head", "tail", "less", "bat", "rg", "grep"];

function getOpenedFiles(call: ToolEvent, cwd: string): string[] {
  if (call.toolName === "read") return targetPaths(call, cwd);
  // Parsing every command of a long session is expensive, so filter by substring first.
  if (!/SKILL\.md|references/.test(JSON.stringify(call.input))) return [];
  return shellCommands(call)
    .filter(
      ({ name, args }) =>
        readerPrograms.includes(name) ||
        (name === "rtk" &&
          [...readerPrograms, "read"].includes(args[["bypass", "proxy"].includes(args[0] ?? "") ? 1 : 0] ?? "")),
    )
    .flatMap(({ args }) => args.filter((word) => /SKILL\.md$|(^|[\\/])references([\\/]|$)/.test(word)))
    .map((word) => resolvePath(word, cwd));
}

const isSkillFile = (path: string, { name, file }: SkillCandidate): boolean =>
  isInside(dirname(file), path) ||
  path.includes(`${sep}skills${sep}${name}${sep}`) ||
  path.endsWith(`${sep}${name}${sep}SKILL.md`);

function getMessageTexts(message: Message & { role: "user" }): string[] {
  if (typeof message.content === "string") return [message.content];
  return message.content.flatMap((part) => (part.type === "text" ? part.text : []));
}

/** Returns a function that lists the skills that a message adds to the context: by `/skill:name`, a read or a hint. */
export function createSkillFinder(candidates: SkillCandidate[], cwd: string): (message: Message) => string[] {
  const pendingReads = new Map<string, string[]>();
  const findMentionedSkills = (texts: string[], formatMarker: (name: string) => string): string[] =>
    candidates.map(({ name }) => name).filter((name) => texts.some((text) => text.includes(formatMarker(name))));

  return (message) => {
    if (message.role === "user")
      return findMentionedSkills(getMessageTexts(message), (name) => `<skill name="${name}"`);
    if (message.role === "toolResult") {
      const hints = addedTexts(message).filter((text) => text.startsWith(hintHeading));
      const readSkills = pendingReads.get(message.toolCallId) ?? [];
      pendingReads.delete(message.toolCallId);
      return [...findMentionedSkills(hints, (name) => `\`${name}\``), ...(message.isError ? [] : readSkills)];
    }
    // A read counts once its result shows that it succeeded.
    for (const part of message.role === "assistant" ? message.content : []) {
      if (part.type !== "toolCall" || ["write", "edit"].includes(part.name)) continue;
      const paths = getOpenedFiles({ toolName: part.name, input: part.arguments }, cwd);
      const skills = candidates.filter((skill) => paths.some((path) => isSkillFile(path, skill)));
      if (skills.length > 0)
        pendingReads.set(
          part.id,
          skills.map(({ name }) => name),
        );
    }
    return [];
  };
}

/** Whether pi-subagents has put the skill's text, and not just a header, into the system prompt. */
export function isPreloaded(name: string, systemPrompt: string): boolean {
  const [, ...sections] = systemPrompt.split(/^# Preloaded Skill: /m);
  return sections.some((section) => {
    const [title = "", ...lines] = section.split("\n");
    const body = lines.join("\n").trim();
    const isMissing =
      body === "" || ["not found", "skipped"].some((reason) => body.startsWith(`(Skill "${name}" ${reason}`));
    return title.trim() === name && !isMissing;
  });
}
