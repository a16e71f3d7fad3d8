import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { writeAtomically } from "../base/atomic-write.ts";
import { confinePath } from "../base/paths.ts";
import { ignoreErrors, type Problem } from "../base/problems.ts";
import { readText } from "../base/text.ts";
import { getKind } from "../kinds/index.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import { writeEditorFiles } from "./editor-files.ts";
import type { CommandEnvironment, HostCommand } from "./environment.ts";

export const typesFileName = "manifest.types.ts";

/** Drops the descriptions, so that rewording one does not make the types stale. */
const toTypeLiteral = (schema: object): string =>
  JSON.stringify(schema, (key, value) => (key === "description" && typeof value === "string" ? undefined : value));

function formatRecordTypes(capabilities: Capability[], formatType: (capability: Capability) => string | false): string {
  const records = [...Map.groupBy(capabilities, formatType)].flatMap(([type, group]) =>
    type ? `\n  & Record<${group.map(({ localId }) => JSON.stringify(localId)).join(" | ")}, ${type}>` : [],
  );
  return records.join("") || " {}";
}

/** Returns the source of a plugin's types, keyed by capability id. json-schema-to-ts converts the schemas. */
export function generateTypes({ capabilities }: Plugin): string {
  const args = formatRecordTypes(capabilities, (capability) => {
    const schema = getKind(capability).getArgumentsSchema?.(capability);
    return schema !== undefined && `ArgumentsOf<${toTypeLiteral(schema)}>`;
  });
  const options = formatRecordTypes(
    capabilities,
    ({ options: properties }) =>
      Object.keys(properties).length > 0 &&
      `OptionsOf<${toTypeLiteral({ type: "object", properties, additionalProperties: false })}>`,
  );
  return `// Made from the manifest by \`cratis-pi types\`. Change the manifest, not this file.
import type { ArgumentsOf, OptionsOf } from "@cratis/pi";

export type Arguments =${args};

export type Options =${options};
`;
}

/** Excludes installed packages and sources, which include their own types and must not change. */
const listAuthoredPlugins = ({ plugins }: Workspace): Plugin[] =>
  plugins.filter(
    ({ origin, source, pinnedId }) =>
      origin !== "packaged" && !pinnedId && source.endsWith(".json") && !source.includes("node_modules"),
  );

function isStale(plugin: Plugin): boolean {
  const file = join(plugin.directory, typesFileName);
  // Ignore the whitespace and punctuation that a formatter may change.
  const stripFormatting = (text = ""): string => text.replace(/[\s"',;&()]/g, "");
  return stripFormatting(ignoreErrors(() => readText(file))) !== stripFormatting(generateTypes(plugin));
}

export const findStaleTypeProblems = (workspace: Workspace, { formatCommand }: CommandEnvironment): Problem[] =>
  listAuthoredPlugins(workspace)
    .filter(
      (plugin) => plugin.problems.length === 0 && existsSync(join(plugin.directory, typesFileName)) && isStale(plugin),
    )
    .map(({ directory }) => ({
      code: "stale-types",
      file: join(directory, typesFileName),
      cause: `${typesFileName} no longer matches the manifest.`,
      fix: `Run: ${formatCommand("types")}`,
    }));

export function writeTypes(plugin: Plugin): string {
  const file = confinePath(join(plugin.directory, typesFileName), plugin.directory);
  writeAtomically(file, generateTypes(plugin));
  return file;
}

export const runTypes: HostCommand = async (args, environment) => {
  parseArgs({ args });
  const workspace = await environment.loadWorkspace();
  const plugins = listAuthoredPlugins(workspace);
  if (workspace.config.hasAiJson || plugins.some(({ origin }) => origin === "project"))
    writeEditorFiles(workspace.config);
  if (plugins.some(({ origin }) => origin === "personal")) writeEditorFiles(workspace.config, "personal");
  const invalidPlugins = plugins.filter(({ problems }) => problems.length > 0);
  const pluginsWithModules = plugins.filter(
    (plugin) => !invalidPlugins.includes(plugin) && plugin.capabilities.some((capability) => "module" in capability),
  );
  const lines = [
    ...pluginsWithModules.filter(isStale).map((plugin) => `Wrote ${writeTypes(plugin)}`),
    ...invalidPlugins.map(
      ({ source }) => `${source} has problems. To see them, run: ${environment.formatCommand("validate")}`,
    ),
  ];
  return { text: lines.join("\n") || "The types are up to date.", failed: invalidPlugins.length > 0 };
};
