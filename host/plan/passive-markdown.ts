import { basename, dirname } from "node:path";
import { isInside, relativePath } from "../base/paths.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";

/** Returns a predicate for the plugin's Markdown files that load without consent, by their path in its directory. */
export function createPassiveMarkdownMatcher(
  { directory, capabilities, problems }: Plugin,
  canRun: (capability: Capability) => boolean,
): (name: string) => boolean {
  return (name) => {
    const isSameFile = (file: string): boolean => relativePath(directory, file) === name;
    const loadsFile = (capability: Capability): boolean => {
      if (!("file" in capability)) return false;
      // The model reads a skill's references as it reads the skill.
      const skillDirectory = capability.kind === "skill" ? dirname(capability.file) : directory;
      return (
        isSameFile(capability.file) ||
        (skillDirectory !== directory && isInside(skillDirectory, `${directory}/${name}`))
      );
    };
    // A command's arguments can name a file as well.
    const runsFile = (capability: Capability): boolean =>
      canRun(capability) &&
      ("file" in capability ? isSameFile(capability.file) : JSON.stringify(capability).includes(basename(name)));
    const isDeclared = capabilities.some(loadsFile) || problems.some(({ file }) => isSameFile(file));
    return isDeclared && !capabilities.some(runsFile);
  };
}
