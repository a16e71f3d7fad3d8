import { sep } from "node:path";
import { formatCount, toSingleLine } from "../base/format.ts";
import type { Locations } from "../config/locations.ts";
import type { Capability } from "../plugins/capability.ts";
import { defaultEntry } from "./entry-selection.ts";
import type { PlannedCapability } from "./plan.ts";
import { getReadablePath } from "./skill-location.ts";
import { toolboxName } from "./toolbox-declaration.ts";

type Skill = PlannedCapability<"skill">;

interface IndexLine {
  /** The heading of the line: the path pattern of the skill's file. */
  heading: string;
  text: string;
  isDescribed: boolean;
}

export interface SkillIndex {
  text: string;
  /** The skills that have a line of their own. */
  lines: Map<Capability, IndexLine>;
  skillCount: number;
  undescribedCount: number;
}

export interface IndexOptions {
  maxChars: number;
  locations: Locations;
  /** Whether the model has `cratis_tools`. */
  canSearch: boolean;
}

const introduction =
  "Skills are instructions for specific tasks. When a task matches a skill, read its file first. " +
  "Relative paths in a skill start from its directory.";
const searchNote = `To get other skills with their paths, search ${toolboxName} by topic, skill or plugin:`;
/** Room for `searchNote` and the count of the skills that no plugin line covers. */
const footerChars = searchNote.length + 30;
/** The limit of the Agent Skills specification. */
const maxDescriptionChars = 1024;

export const isIndexedSkill = (decision: PlannedCapability): decision is Skill =>
  decision.active &&
  decision.capability.kind === "skill" &&
  decision.capability.listed &&
  decision.exposure !== "direct";

export const getSkillIndexChars = (decisions: PlannedCapability[]): number =>
  Number(decisions.find(({ plugin }) => plugin.name === defaultEntry)?.options.skillIndexChars ?? 0);

function getPriority({ capability, plugin }: Skill, selectedNames: ReadonlyMap<string, unknown>) {
  const isInstalled = plugin.pinnedId || plugin.marketplaceItemName || capability.file.includes("node_modules");
  if (capability.origin === "project" && !isInstalled) return "own";
  return capability.origin === "packaged" || selectedNames.get(capability.name) ? "selected" : "other";
}

function createLine({ capability }: Skill, isDescribed: boolean, locations: Locations): IndexLine {
  const name = toSingleLine(capability.name, maxDescriptionChars);
  const path = getReadablePath(capability, locations).replaceAll(sep, "/");
  const suffix = `/${name}/SKILL.md`;
  const description = isDescribed ? `: ${toSingleLine(capability.description, maxDescriptionChars)}` : "";
  return path.endsWith(suffix) && !capability.needsCopy
    ? { heading: `In ${path.slice(0, -suffix.length)}/<name>/SKILL.md:`, text: `- ${name}${description}`, isDescribed }
    : { heading: "In other files:", text: `- ${name} (${path})${description}`, isDescribed };
}

const formatPluginItem = ([name, skills]: [string, Skill[]]): string => ` ${name} (${skills.length})`;

/** Returns the line that names the plugins of `skills`, as many as fit in `maxChars`. */
function formatFooter(skills: Skill[], maxChars: number): string {
  let items = "";
  let remainingCount = skills.length;
  for (const group of Map.groupBy(skills, ({ plugin }) => plugin.name)) {
    if (items.length + formatPluginItem(group).length > maxChars) break;
    items += formatPluginItem(group);
    remainingCount -= group[1].length;
  }
  return `${searchNote}${items}${remainingCount > 0 ? ` ${formatCount(remainingCount, "more skill")}` : ""}`;
}

/**
 * Lists `skills` in at most `maxChars` characters. `selectedNames` has a value for each skill that a profile selects.
 * The work for skills that get no line is small, because this runs at each start.
 */
export function createSkillIndex(
  skills: Skill[],
  selectedNames: ReadonlyMap<string, unknown>,
  { maxChars, locations, canSearch }: IndexOptions,
): SkillIndex {
  const lines = new Map<Capability, IndexLine>();
  const headings = new Set<string>();
  let usedChars = introduction.length + footerChars;
  const skillCount = skills.length;
  if (skillCount === 0 || usedChars > maxChars) return { text: "", lines, skillCount, undescribedCount: skillCount };

  /** Adds or replaces the line of `skill`, unless the index would then exceed `limit`. */
  const tryAddLine = (skill: Skill, isDescribed: boolean, limit: number): boolean => {
    if (usedChars >= limit) return false;
    const line = createLine(skill, isDescribed, locations);
    const headingChars = headings.has(line.heading) ? 0 : line.heading.length + 1;
    const addedChars = headingChars + line.text.length - (lines.get(skill.capability)?.text.length ?? -1);
    if (usedChars + addedChars > limit) return false;
    usedChars += addedChars;
    headings.add(line.heading);
    lines.set(skill.capability, line);
    return true;
  };

  const { own = [], selected = [], other = [] } = Object.groupBy(skills, (skill) => getPriority(skill, selectedNames));
  const preferred = [...own, ...selected];
  const listUnnamed = (): Skill[] => [...preferred, ...other].filter(({ capability }) => !lines.has(capability));
  // Names come first, so that descriptions cannot push a selected skill out of the index.
  preferred.every((skill) => tryAddLine(skill, false, maxChars / 2));
  for (const skill of preferred) tryAddLine(skill, true, maxChars);

  // Each plugin's names must leave room for the line that lists the remaining plugins.
  const groups = [...Map.groupBy(listUnnamed(), ({ plugin }) => plugin.name)];
  let reservedChars = canSearch ? groups.reduce((sum, group) => sum + formatPluginItem(group).length, 0) : 0;
  const areAllNamed = groups.every((group) => {
    const isNamed = group[1].every((skill) => tryAddLine(skill, false, maxChars - reservedChars));
    if (canSearch) reservedChars -= formatPluginItem(group).length;
    return isNamed;
  });
  if (areAllNamed) for (const skill of other) tryAddLine(skill, true, maxChars);

  const unnamed = listUnnamed();
  const sections = [...Map.groupBy(lines.values(), ({ heading }) => heading)];
  const text = [
    introduction,
    ...sections.flatMap(([heading, members]) => [heading, ...members.map((line) => line.text)]),
    ...(canSearch && unnamed.length > 0 ? [formatFooter(unnamed, maxChars - usedChars)] : []),
  ].join("\n");
  return {
    text,
    lines,
    skillCount,
    undescribedCount: skillCount - [...lines.values()].filter((line) => line.isDescribed).length,
  };
}
