import { dirname, join } from "node:path";
import { hashSha256 } from "../base/hash.ts";
import { setFrontMatter } from "../base/normalize-front-matter.ts";
import { readText } from "../base/text.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { getSkillCopyPath, toSkillDirectoryName } from "../plan/skill-location.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { CommandFile } from "./command-directory.ts";
import { updateGeneratedFile } from "./generated-file.ts";
import { confineMarkdownFile, readMarkdownBody } from "./markdown-body.ts";
import { expandMarkdownPlaceholders } from "./markdown-placeholders.ts";
import type { Reporter } from "./reporter.ts";

export type Skill = PlannedCapability<"skill">;

interface Services {
  workspace: Workspace;
  reporter: Reporter;
}

export const hashSkillContent = (description: string, body: string): string =>
  hashSha256(`${description}\0${body}`).slice(0, 12);

const formatFooter = (file: string): string => `\n\nThis skill's relative paths start from ${dirname(file)}.\n`;

/** Writes a copy in plain UTF-8 and strict YAML, with its placeholders expanded. Reports a failure. */
function writeCopy(skill: Skill, { workspace: { config }, reporter }: Services): string | undefined {
  const { file, name, description } = skill.capability;
  return reporter.tryRead(file, () => {
    const text = setFrontMatter(readText(confineMarkdownFile(skill.capability, config)), { name, description });
    const copy = getSkillCopyPath(skill.capability, config);
    updateGeneratedFile(copy, expandMarkdownPlaceholders(text, skill, config) + formatFooter(file));
    return copy;
  });
}

/** Returns the file that the model reads, which it creates if the skill needs a copy. */
export const prepareReadableFile = (skill: Skill, services: Services): string | undefined =>
  skill.capability.needsCopy ? writeCopy(skill, services) : skill.capability.file;

/** Returns the file to hand to Pi, which takes the skill's name from it. */
export const prepareFileForPi = (skill: Skill, services: Services): string | undefined =>
  skill.capability.unqualifiedName ? writeCopy(skill, services) : prepareReadableFile(skill, services);

/**
 * Returns a file that makes Pi list `/skill:name`, and that Pi keeps out of the system prompt. It needs the skill's body
 * only if `isExpandedByPi`. Reports a failure.
 */
export function createCommandFile(
  { capability, options }: Skill,
  isExpandedByPi: boolean,
  { workspace: { config }, reporter }: Services,
): CommandFile | undefined {
  const { file, name, description } = capability;
  return reporter.tryRead(file, (): CommandFile => {
    const frontMatter = JSON.stringify({ name, description, "disable-model-invocation": true });
    const body = isExpandedByPi ? readMarkdownBody(capability, config, options) + formatFooter(file) : "";
    // Two names may have one directory name.
    const directoryName = toSkillDirectoryName(name);
    const prefix = directoryName === name ? "" : hashSha256(name).slice(0, 8);
    // Pi 0.73 expects a directory of the skill's name, which would make Pi 1.x list the commands a third slower.
    const path = isExpandedByPi
      ? join(prefix, directoryName, "SKILL.md")
      : `${prefix}${prefix && "."}${directoryName}.md`;
    return [path, `---\n${frontMatter}\n---\n${body}`];
  });
}
