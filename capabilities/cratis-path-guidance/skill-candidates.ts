import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  type Capability,
  type Context,
  getHintContent,
  getPiSkillFiles,
  hintPaths,
  pathMatcher,
  readMarkdown,
  readText,
} from "@cratis/pi";

export interface SkillCandidate {
  name: string;
  file: string;
  globs: { glob: string; matches: (path: string) => boolean }[];
  /** The strings of which a file must contain one. An empty list accepts every file. */
  hintContent: string[];
}

type HintKeys = Pick<Capability<"skill">, "hintPaths" | "hintContent">;

function readHintKeys(file: string): HintKeys | undefined {
  try {
    // Most skills have no hint, and a substring search is much cheaper than parsing the front matter.
    if (!readText(file).includes("cratis-hint-paths")) return undefined;
    const markdown = readMarkdown(file);
    return { hintPaths: hintPaths(markdown), hintContent: getHintContent(markdown) };
  } catch {
    // Pi reports an invalid skill itself.
    return undefined;
  }
}

/** Lists the skills in `.cratis/ai/skills` if that directory exists, and otherwise those that `ai.json` selects. */
function listRepositorySkills(context: Context): [name: string, file: string][] {
  const directory = join(context.projectRoot, ".cratis", "ai", "skills");
  if (existsSync(directory)) return readdirSync(directory).map((name) => [name, join(directory, name, "SKILL.md")]);
  return context.capabilities("skill").map(({ name, file }) => [name, file]);
}

const listExternalSkills = (context: Context): [name: string, file: string][] =>
  context.capabilities("skill").flatMap(({ name, file, origin }) => (origin === "packaged" ? [] : [[name, file]]));

/** Returns the skills that have hint paths. On a name conflict, the skill that Pi has loaded wins. */
export function findCandidates(context: Context): SkillCandidate[] {
  const skillsByFile = new Map(context.capabilities("skill").map((skill) => [skill.file, skill]));
  return [
    ...new Map([...listRepositorySkills(context), ...listExternalSkills(context), ...getPiSkillFiles(context.piApi)]),
  ]
    .map(([name, file]) => {
      const keys = skillsByFile.get(file) ?? readHintKeys(file);
      const globs = (keys?.hintPaths ?? []).map((glob) => ({ glob, matches: pathMatcher([glob]) }));
      return { name, file, globs, hintContent: keys?.hintContent ?? [] };
    })
    .filter(({ globs }) => globs.length > 0);
}
