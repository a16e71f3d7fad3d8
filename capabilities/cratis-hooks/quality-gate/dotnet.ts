import { join, posix } from "node:path";
import { readSmallFile } from "../files.ts";
import type { Project, ProjectIndex } from "./project-index.ts";

const projectGlob = "**/*.{cs,fs,vb}proj";
const solutionGlobs = ["**/*.slnx", "**/*.sln"];
export const dotnetProjectGlobs = [...solutionGlobs, projectGlob];

function listsProject(solution: Required<Project>, projectFile: string, { root }: ProjectIndex): boolean {
  const text = readSmallFile(join(root, solution.file))?.replaceAll("\\", "/").toLowerCase() ?? "";
  const path = posix.relative(`/${solution.directory}`, `/${projectFile}`).toLowerCase();
  return text.includes(`"${path}"`) || text.includes(`"./${path}"`);
}

/** Prefers a solution that lists `project`, because it also has the project's dependents and specifications. */
function findBuildTarget(project: Required<Project>, index: ProjectIndex): Project {
  const enclosing = solutionGlobs
    .flatMap((glob) => index.listEnclosing(project.file, glob))
    .sort((a, b) => b.directory.length - a.directory.length);
  const solutions = [...enclosing, ...solutionGlobs.flatMap((glob) => index.listProjects(glob))];
  return solutions.find((solution) => listsProject(solution, project.file, index)) ?? project;
}

/** Returns the solutions and projects that build `file`. A `.props` or `.targets` file affects every project below it. */
export function findDotnetProjects(file: string, index: ProjectIndex): Project[] {
  const directory = posix.dirname(file);
  if (/\.slnx?$/i.test(file)) return index.hasFile(file) ? [{ directory, file }] : [];
  const enclosing = index.listEnclosing(file, projectGlob);
  const nearest = enclosing.filter((project) => project.directory === enclosing[0]?.directory);
  const descendants = /\.(props|targets)$/i.test(file)
    ? index.listProjects(projectGlob).filter((project) => directory === "." || project.file.startsWith(`${directory}/`))
    : [];
  const targets = [...nearest, ...descendants].map((project) => findBuildTarget(project, index));
  return [...new Map(targets.map((target) => [target.file, target])).values()];
}
