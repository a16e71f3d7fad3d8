import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../base/atomic-write.ts";
import { cliCommand, resolvePackagePath } from "../base/package-root.ts";
import { confinePath } from "../base/paths.ts";
import { readText } from "../base/text.ts";
import { projectPluginsPath } from "../config/locations.ts";
import { getKind } from "../kinds/index.ts";
import type { Workspace } from "../plan/workspace.ts";
import { loadManifest } from "../plugins/load-plugin.ts";
import { parseSingleName } from "./arguments.ts";
import { writeEditorFiles } from "./editor-files.ts";
import type { CommandEnvironment, HostCommand } from "./environment.ts";
import { writeTypes } from "./types.ts";

/** Returns the directory for a new project plugin. Throws if `name` is invalid or in use; `example` is a valid command. */
export async function resolveNewPlugin(
  name: string,
  example: string,
  environment: CommandEnvironment,
): Promise<{ directory: string; config: Workspace["config"] }> {
  if (!/^[a-z][a-z0-9-]{0,39}$/.test(name)) {
    throw new Error(
      `The plugin name "${name}" is invalid. Use at most 40 lower-case letters, digits and dashes, starting with a letter: ${environment.formatCommand(example)}`,
    );
  }
  const { config, plugins } = await environment.loadWorkspace();
  const directory = confinePath(join(config.projectRoot, projectPluginsPath, name), config.repositoryRoot);
  const conflictingPath = existsSync(directory) ? directory : plugins.find((plugin) => plugin.name === name)?.source;
  if (conflictingPath)
    throw new Error(`The plugin name "${name}" is already used by ${conflictingPath}. Choose another name.`);
  return { directory, config };
}

export const runNew: HostCommand = async (args, environment) => {
  const name = parseSingleName(args) ?? "";
  const { directory, config } = await resolveNewPlugin(name, "new acme", environment);
  const template = resolvePackagePath("templates/plugin");
  const values: Record<string, string> = {
    name,
    prefix: name.replaceAll("-", "_"),
  };
  for (const file of readdirSync(template)) {
    const text = readText(join(template, file)).replace(
      /__(name|prefix)__/g,
      (_match, key: string) => values[key] ?? "",
    );
    writeAtomically(join(directory, file), text);
  }
  writeEditorFiles(config);
  writeTypes(loadManifest(join(directory, "manifest.json"), "personal", { getKind }));
  const nextSteps = [`Test it: ${cliCommand(`test ${name}`)}`, `Let Pi run it: ${environment.formatCommand("trust")}`];
  return { text: [`Created ${directory}`, ...nextSteps].join("\n") };
};
