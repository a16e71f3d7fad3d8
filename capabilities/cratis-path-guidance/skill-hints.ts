import {
  appendText,
  type Context,
  ContextMemory,
  type HookModule,
  ignoreErrors,
  isInside,
  readText,
  relativePath,
  targetPaths,
  touchedFiles,
} from "@cratis/pi";
import { findCandidates } from "./skill-candidates.ts";
import { createSkillFinder, hintHeading, isPreloaded } from "./skills-in-context.ts";

function createHintState(context: Context) {
  const candidates = findCandidates(context);
  return { candidates, skillsInContext: new ContextMemory(createSkillFinder(candidates, context.cwd)) };
}

/** A hint is optional, and the file may have been removed or may not be text. */
const readTouchedText = ([path]: string[]): string => (path && ignoreErrors(() => readText(path))) ?? "";

const appendSkillHints: HookModule<"tool_result"> = async (event, context) => {
  if (event.isError) return;
  const files = await touchedFiles(event, context);
  const { candidates, skillsInContext } = context.state(createHintState);
  let text: string | undefined;
  const containsAny = (strings: string[]): boolean => {
    text ??= readTouchedText(targetPaths(event, context.cwd));
    return strings.some((string) => text?.includes(string));
  };
  const matchingSkills = candidates.flatMap((skill) => {
    const matchedGlob = skill.globs.find(({ matches }) => files.some(matches));
    const isMatch = matchedGlob && (skill.hintContent.length === 0 || containsAny(skill.hintContent));
    return isMatch ? { ...skill, glob: matchedGlob.glob } : [];
  });
  const missingNames = skillsInContext.takeMissing(
    context.pi.sessionManager,
    matchingSkills.map(({ name }) => name),
  );
  const pendingSkills = matchingSkills.filter(
    ({ name }) => missingNames.includes(name) && !isPreloaded(name, context.pi.getSystemPrompt()),
  );
  if (pendingSkills.length === 0) return;
  for (const { name, glob } of pendingSkills) {
    const skill = context.capabilities("skill").find((candidate) => candidate.name === name);
    if (skill) context.recordDelivery(skill.id, `\`${name}\` (${glob})`.length);
  }
  const skills = pendingSkills.map(({ name, glob }) => `\`${name}\` (${glob})`).join(", ");
  const paths = pendingSkills
    .map(({ file }) => {
      const skill = context.capabilities("skill").find((candidate) => candidate.file === file);
      return skill ? context.prepareSkillFile(skill) : file;
    })
    .map((file) => (isInside(context.cwd, file) ? relativePath(context.cwd, file) : file))
    .join(", ");
  return appendText(
    event,
    `${hintHeading} Skills that cover this kind of file: ${skills}. Before more work on ${files[0]}, read: ${paths}`,
  );
};

export default appendSkillHints;
