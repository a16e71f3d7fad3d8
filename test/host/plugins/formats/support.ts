import { getKind } from "../../../../host/kinds/index.ts";
import { loadPluginDirectory } from "../../../../host/plugins/load-plugin.ts";
import { createTestProject } from "../../../support/project.ts";

export const createSkill = (name: string, body = "Text.") =>
  `---\nname: ${name}\ndescription: Does ${name}.\n---\n${body}`;

export const addPrefix = (directory: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content]));

/** Loads `files` as the personal plugin in `directory`. `prepare` can add symbolic links first. */
export function loadFiles(files: object, { directory = "acme", prepare = (_project) => {} } = {}) {
  const project = createTestProject(addPrefix(directory, files));
  prepare(project);
  const plugin = loadPluginDirectory(project.path(directory), "personal", { getKind });
  return {
    ...plugin,
    project,
    ids: plugin.capabilities.map(({ localId }) => localId),
    getCapability: (id: string) => plugin.capabilities.find(({ localId }) => localId === id),
    /** Each problem as `code file`, with `file` relative to the plugin. */
    problemFiles: plugin.problems.map(
      ({ code, file }) => `${code} ${file.slice(plugin.directory.length + 1).replaceAll("\\", "/")}`,
    ),
  };
}
