import { basename, join } from "node:path";
import Type from "typebox";
import { isRecord, readJson } from "../../base/json.ts";
import { ignoreErrors, ProblemError } from "../../base/problems.ts";
import { addClaudeHooks } from "./claude-hooks.ts";
import { readUserConfig } from "./claude-options.ts";
import { isProjectDocument, ruleGlob } from "./layout.ts";
import type { MarketplaceItem } from "./marketplace.ts";
import { addServers, escapeLiteralDollars, type ServerDialect } from "./mcp-servers.ts";
import {
  derivePluginName,
  getChild,
  type Head,
  type JsonNode,
  listChildren,
  listItems,
  type PluginReader,
  toIdentifier,
} from "./reader.ts";

const manifestFile = ".claude-plugin/plugin.json";
const hooksFile = "hooks/hooks.json";
const serversFile = ".mcp.json";
const syntax = "claude-code";

const unsupportedPaths = {
  ".lsp.json": "LSP servers",
  "output-styles": "output styles",
  "monitors/monitors.json": "monitors",
  "settings.json": "a plugin's settings",
  themes: "a plugin's themes",
  workflows: "workflow scripts",
  bin: "adding a plugin's programs to PATH",
};
/** The keys of a manifest or a marketplace item that declare a component. Any other key is metadata. */
const unsupportedKeys = [
  ...["lspServers", "outputStyles", "monitors", "themes", "workflows"],
  ...["channels", "settings", "dependencies", "experimental"],
];

const Manifest = Type.Object({ name: Type.Optional(Type.String()), description: Type.Optional(Type.String()) });

const pathVariables: Record<string, string> = {
  CLAUDE_PLUGIN_ROOT: "${pluginRoot}",
  CLAUDE_PLUGIN_DATA: "${pluginData}",
  CLAUDE_PROJECT_DIR: "${projectRoot}",
};

export const claudeDialect: ServerDialect = {
  translate: (text) =>
    escapeLiteralDollars(text)
      .replace(/\$\{(CLAUDE_\w+)(?::-[^{}]*)?\}/g, (reference, name: string) => pathVariables[name] ?? reference)
      .replace(/\$\{user_config\.(\w+)\}/g, "${pluginOption_$1}"),
  env: pathVariables,
};

/** Returns the existing path in the plugin that `node` names, or reports why there is none. */
const readPath = (reader: PluginReader, node: JsonNode): string | undefined =>
  reader.tryRead(() => {
    if (!reader.validate(Type.String(), node)) return undefined;
    const path = reader.confine(String(node.value).replace("${CLAUDE_PLUGIN_ROOT}", "."), node.at([]));
    if (reader.has(path)) return path;
    const cause = `The path "${node.value}" does not exist.`;
    throw new ProblemError({ ...node.at([]), code: "missing-file", cause, fix: "Create it, or correct the path." });
  });

const readPaths = (reader: PluginReader, nodes: JsonNode[]): string[] => [
  ...new Set(nodes.flatMap((node) => readPath(reader, node) ?? [])),
];

/** Adds the commands or agents in `paths`, each of which is a file or a directory. */
function addMarkdownPaths(reader: PluginReader, kind: "prompt" | "agent", id: string, paths: string[]): void {
  for (const path of paths) {
    if (reader.isDirectory(path)) reader.addFiles(path, "**/*.md", { kind, id, syntax });
    else if (reader.has(path)) reader.addEntry({ kind, file: path, prefix: id, syntax });
  }
}

/** `commands` may also map each command's name to its definition. */
function addCommands(reader: PluginReader, nodes: JsonNode[]): void {
  const maps = nodes.filter(({ value }) => isRecord(value));
  const pathNodes = nodes.filter((node) => !maps.includes(node));
  addMarkdownPaths(reader, "prompt", "commands", nodes.length > 0 ? readPaths(reader, pathNodes) : ["commands"]);
  for (const [name, command] of maps.flatMap(listChildren)) {
    const source = getChild(command, "source");
    const file = source.value === undefined ? undefined : readPath(reader, source);
    if (file) reader.addEntry({ kind: "prompt", file, name: toIdentifier(name), prefix: "commands", syntax }, command);
    if (source.value === undefined) reader.reportUnsupported(command, `the inline text of the command "${name}"`);
  }
}

/** The paths of `commands` and `agents` replace the default directory, whose other files are then not loaded. */
function reportReplacedFiles(reader: PluginReader, key: "commands" | "agents"): void {
  const patterns = reader.entries.flatMap(({ value }) => (isRecord(value) && value.file ? String(value.file) : []));
  const isListed = (path: string): boolean =>
    patterns.some(
      (pattern) => pattern === path || (pattern.endsWith("**/*.md") && path.startsWith(pattern.slice(0, -7))),
    );
  for (const file of reader.matchFiles(key, "**/*.md")) {
    if (isListed(`${key}/${file}`) || isProjectDocument(file.slice(0, -".md".length))) continue;
    reader.problems.push({
      code: "questionable-setting",
      file: join(reader.directory, key, file),
      cause: `The file is not loaded: as in Claude Code, the plugin's "${key}" replaces that directory.`,
      fix: `To use it, add it to "${key}".`,
    });
  }
}

/** Each of `paths` is one skill's directory, or a directory of skills. */
function addSkills(reader: PluginReader, paths: string[]): void {
  for (const path of paths) {
    if (paths.some((other) => path.startsWith(`${other}/`) && !reader.has(`${other}/SKILL.md`))) continue;
    const file = basename(path) === "SKILL.md" ? path : `${path}/SKILL.md`;
    if (reader.has(file)) reader.addEntry({ kind: "skill", file, prefix: "skills", syntax });
    else reader.addFiles(path, "**/SKILL.md", { kind: "skill", id: "skills", syntax });
  }
}

/** Returns the JSON of `defaultFile` and of `nodes`, each of which is a path or an inline definition. */
function readDefinitions(reader: PluginReader, defaultFile: string, nodes: JsonNode[]): (JsonNode | undefined)[] {
  const pathNodes = nodes.filter(({ value }) => !isRecord(value));
  const files = new Set([defaultFile, ...readPaths(reader, pathNodes)]);
  return [...[...files].map((file) => reader.readJson(file)), ...nodes.filter((node) => !pathNodes.includes(node))];
}

/** Adds the commands, hooks and servers, from their default locations and from the keys that `listValues` returns. */
export function addClaudeComponents(reader: PluginReader, listValues: (key: string) => JsonNode[] = () => []): void {
  addCommands(reader, listValues("commands"));
  for (const hooks of readDefinitions(reader, hooksFile, listValues("hooks"))) addClaudeHooks(reader, hooks);
  const isBundle = ({ value }: JsonNode): boolean => typeof value === "string" && /\.(mcpb|dxt)$/i.test(value);
  const { true: bundles = [], false: servers = [] } = Object.groupBy(listValues("mcpServers"), (node) =>
    String(isBundle(node)),
  );
  for (const bundle of bundles) reader.reportUnsupported(bundle, "MCP bundles");
  for (const node of readDefinitions(reader, serversFile, servers)) addServers(reader, node, claudeDialect);
}

/** Finds the item's line only if a problem needs it, because a marketplace file can be large. */
const toJsonNode = ({ name, file, definition }: MarketplaceItem): JsonNode => ({
  file,
  value: definition,
  at(path) {
    const json = ignoreErrors(() => readJson(file));
    const { plugins = [] } = (json?.value ?? {}) as { plugins?: { name?: string }[] };
    return json?.at(["plugins", plugins.findIndex((item) => item?.name === name), ...path]) ?? { file };
  },
});

export const hasClaudeManifest = (reader: PluginReader): boolean => reader.has(manifestFile);

export const hasClaudeLayout = (reader: PluginReader): boolean =>
  ["commands", hooksFile, serversFile, ".lsp.json", "output-styles", "SKILL.md"].some((path) => reader.has(path));

/** Reads a Claude Code plugin. `item` is its entry in a marketplace, which adds to its manifest. */
export function readClaudePlugin(reader: PluginReader, item?: MarketplaceItem): Head {
  const manifest = reader.readJson(manifestFile);
  const defaultName = item ? toIdentifier(item.name) : derivePluginName(reader.directory);
  // The manifest decides which files are components, so without it the defaults could load the wrong ones.
  if (reader.has(manifestFile) && !(manifest && reader.validate(Manifest, manifest))) return { name: defaultName };
  const definitions = [manifest ?? [], item ? toJsonNode(item) : []].flat();
  const listValues = (key: string): JsonNode[] => definitions.flatMap((node) => listItems(getChild(node, key)));
  const [name, description] = ["name", "description"].map((key) => listValues(key)[0]?.value);

  const listedSkills = readPaths(reader, listValues("skills"));
  // Several items can share a directory, each with its own list of skills.
  const isListComplete = item?.definition.skills !== undefined && !manifest;
  const defaultSkills = isListComplete ? [] : reader.has("SKILL.md") && !reader.has("skills") ? ["."] : ["skills"];
  addSkills(reader, [...new Set([...defaultSkills, ...listedSkills])]);
  const agents = listValues("agents");
  addMarkdownPaths(reader, "agent", "agents", agents.length > 0 ? readPaths(reader, agents) : ["agents"]);
  addClaudeComponents(reader, listValues);
  // Without a manifest, the directory's other files may belong to another item of the marketplace.
  for (const key of ["commands", "agents"] as const) {
    if (manifest && listValues(key).length > 0) reportReplacedFiles(reader, key);
  }

  reader.reportUnsupportedPaths(unsupportedPaths);
  for (const key of unsupportedKeys) {
    const [node] = listValues(key);
    if (node) reader.reportUnsupported(node, `the plugin's "${key}"`);
  }
  for (const path of ["rules", "instructions", "prompts"]) {
    if (reader.matchFiles(path, ruleGlob).length === 0) continue;
    const fix = 'Claude Code does not load it either. To use it, list that directory under "plugins".';
    reader.reportUnsupported(path, `"${path}" in a Claude Code plugin`, fix);
  }
  return {
    name: !item && typeof name === "string" ? toIdentifier(name) : defaultName,
    ...(typeof description === "string" && description && { description }),
    ...readUserConfig(reader, listValues("userConfig")),
  };
}
