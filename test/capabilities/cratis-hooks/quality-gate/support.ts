import type { Files, TestProject } from "@cratis/pi/testing";
import { runGit } from "../../../support/git.ts";

export const createGatesFile = (content: object | string): Files => ({
  ".cratis/ai/quality-gates.project.json": content,
});

export const createNodeGate = (id: string, script: string, rest: object = {}) => ({
  id,
  command: [process.execPath, "-e", script],
  ...rest,
});

/** Commits the files of `project` to a new repository, then writes `changes` without committing them. */
export function initRepository(project: TestProject, changes: Files = {}): TestProject {
  runGit(project.root, "init");
  runGit(project.root, "add", ".");
  runGit(project.root, "commit", "--allow-empty", "-m", "Start");
  project.write(changes);
  return project;
}
