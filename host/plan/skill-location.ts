import { hashSha256 } from "../base/hash.ts";
import { type Locations, resolveUserPath } from "../config/locations.ts";
import type { Capability } from "../plugins/capability.ts";

/** `name` comes from the front matter, and must not control where a copy is written. */
export const toSkillDirectoryName = (name: string): string => name.replace(/[^\w-]/g, "_");

/** Returns the path of the skill's normalized copy. The hash includes the project, on which placeholders depend. */
export function getSkillCopyPath({ id, file, name }: Capability<"skill">, locations: Locations): string {
  const directory = hashSha256(JSON.stringify([file, id, locations.projectRoot])).slice(0, 12);
  return resolveUserPath(locations, "cache", "resources", directory, toSkillDirectoryName(name), "SKILL.md");
}

/** Returns the file that the model reads for `skill`. */
export const getReadablePath = (skill: Capability<"skill">, locations: Locations): string =>
  skill.needsCopy ? getSkillCopyPath(skill, locations) : skill.file;
