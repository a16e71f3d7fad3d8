import type { ModelRequest, TestProject } from "@cratis/pi/testing";

export const getStatus = async (project: TestProject) => JSON.parse((await project.cli("status", "--json")).stdout);

export const getActiveIds = (
  { capabilities }: { capabilities: { id: string; kind: string; active: boolean }[] },
  kind: string,
): string[] => capabilities.filter((each) => each.active && each.kind === kind).map(({ id }) => id);

export const getSkillIndex = (system: string): string =>
  /^Skills are instructions.*(\n(In |- |To get).*)*/m.exec(system)?.[0] ?? "";

/** The names of the skills that a request lists, in Pi's listing or in the skill index, sorted. */
export const getListedSkills = ({ system }: ModelRequest): string[] =>
  [...system.matchAll(/<skill>\s*<name>(.*?)<\/name>/g), ...getSkillIndex(system).matchAll(/^- ([^\s:]+)/gm)]
    .map(([, name = ""]) => name)
    .sort();
