import { type Files, type ProjectOptions, TestProject } from "@cratis/pi/testing";
import { describe, onTestFinished } from "vitest";
import { type PiVersion, pi1, piVersions } from "./pi-versions.ts";

export { pi1, resolvePeerPath, resolveRepositoryPath } from "./pi-versions.ts";

/** A `TestProject` does not inherit this variable, which global-setup.ts sets. */
export const compileCacheEnvironment = { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE };

/** A temporary project that is removed, with any Pi that still runs in it, when the test ends. */
export function createTestProject(
  files: Files = {},
  { piVersion = pi1, env, ...options }: ProjectOptions & { piVersion?: PiVersion } = {},
) {
  const project = new TestProject({
    pi: piVersion.options.pi,
    ...options,
    files,
    env: { ...piVersion.options.env, ...compileCacheEnvironment, ...env },
  });
  onTestFinished(() => project.dispose());
  return project;
}

type CreateProject = (files?: Files, options?: ProjectOptions) => TestProject;

/** Defines the same tests for each Pi version. */
export function describeOnPiVersions(title: string, define: (project: CreateProject, piVersion: PiVersion) => void) {
  for (const piVersion of piVersions) {
    describe(`${title} on ${piVersion.name}`, () =>
      define((files, options) => createTestProject(files, { ...options, piVersion }), piVersion));
  }
}

/** The files of a plugin in the project's `.cratis/capabilities`, which needs `cli("trust")` to run code. */
export function createPluginFiles(name: string, capabilities: object[], files: Files = {}, head: object = {}): Files {
  const all = { "manifest.json": { name, ...head, capabilities }, ...files };
  return Object.fromEntries(
    Object.entries(all).map(([path, content]) => [`.cratis/capabilities/${name}/${path}`, content]),
  );
}

export const getToolNames = (request: { tools: { name: string }[] }) => request.tools.map(({ name }) => name);
