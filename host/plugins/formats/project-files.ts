import { basename } from "node:path";
import Type from "typebox";
import { isInside, relativePath } from "../../base/paths.ts";
import { claudeDialect } from "./claude-code.ts";
import { addClaudeHooks } from "./claude-hooks.ts";
import { ruleGlob } from "./layout.ts";
import { addServers, escapeLiteralDollars, type ServerDialect } from "./mcp-servers.ts";
import { getChild, type Head, type PluginReader, toIdentifier } from "./reader.ts";

const componentDirectories = {
  skills: { kind: "skill", glob: "**/SKILL.md" },
  rules: { kind: "rule", glob: ruleGlob },
  instructions: { kind: "rule", glob: "**/*.instructions.md" },
  agents: { kind: "agent", glob: "**/*.md" },
  chatmodes: { kind: "agent", glob: "**/*.md" },
  prompts: { kind: "prompt", glob: "*.md" },
  commands: { kind: "prompt", glob: "**/*.md" },
} as const;
type Component = keyof typeof componentDirectories;

/** The owning directory, the tool, and optionally a component directory with one more level. */
const locationPattern = new RegExp(
  `^(.*)/\\.(claude|cursor|github)(?:/(${Object.keys(componentDirectories).join("|")})(/[^/]+)?)?$`,
  "i",
);

const cursorDialect: ServerDialect = {
  translate: (text) =>
    escapeLiteralDollars(text)
      .replace(/\$\{env:(\w+)\}/g, "${$1}")
      .replaceAll("${workspaceFolder}", "${projectRoot}")
      .replaceAll("${userHome}", "${HOME:-${USERPROFILE}}")
      .replace(/\$\{(\/|pathSeparator)\}/g, "/"),
  infersSse: true,
};

function addClaudeSettings(reader: PluginReader): void {
  const settings = reader.readJson("settings.json");
  if (settings && reader.validate(Type.Object({}), settings)) {
    addClaudeHooks(reader, getChild(settings, "disableAllHooks").value ? undefined : getChild(settings, "hooks"));
    reader.reportOtherKeys(settings, ["$schema", "hooks", "disableAllHooks"], "Claude Code's settings");
  }
  // Claude Code rewrites this file, so consent does not cover it.
  const localSettings = reader.readJson("settings.local.json");
  const localHooks = localSettings && getChild(localSettings, "hooks");
  if (localHooks?.value) reader.reportUnsupported(localHooks, "local hooks", "Move them to settings.json.");
  reader.reportUnsupportedPaths({ "output-styles": "output styles" });
}

const toolFiles: Record<string, { ruleFile?: string; addSettings(reader: PluginReader): void }> = {
  claude: { ruleFile: "CLAUDE.md", addSettings: addClaudeSettings },
  cursor: {
    addSettings(reader) {
      addServers(reader, reader.readJson("mcp.json"), cursorDialect);
      reader.reportUnsupportedPaths({ "hooks.json": "Cursor's hooks" });
    },
  },
  github: {
    ruleFile: "copilot-instructions.md",
    addSettings: (reader) => reader.reportUnsupportedPaths({ hooks: "Copilot's hooks" }),
  },
};

/** Returns the subdirectory of the project that `owner` is, or "" if it is the root or belongs to no project. */
function getScope(owner: string, projectRoot: string | undefined): string {
  const scope = projectRoot && isInside(projectRoot, owner) ? relativePath(projectRoot, owner) : "";
  return scope.split("/").includes("node_modules") ? "" : scope;
}

const toPluginName = (...parts: string[]): string => toIdentifier(parts.join("-").toLowerCase(), /[^a-z0-9]+/g);

/** Reads `.claude`, `.cursor`, `.github` or a subdirectory of one. Returns `undefined` for any other directory. */
export function readProjectFiles(reader: PluginReader, projectRoot: string | undefined): Head | undefined {
  const [, owner, toolName, componentName, nested] = locationPattern.exec(reader.directory.replaceAll("\\", "/")) ?? [];
  if (owner === undefined || !toolName) return undefined;
  const tool = toolName.toLowerCase();
  const scope = getScope(owner, projectRoot);
  const addComponent = (component: Component, path: string): void => {
    const { kind, glob } = componentDirectories[component];
    reader.addFiles(path, kind === "rule" && path === "." ? ruleGlob : glob, {
      kind,
      ...(path !== "." && { id: component }),
      ...(kind === "rule" && scope && { scope }),
      ...(kind !== "rule" && (tool === "claude" || component === "commands") && { syntax: "claude-code" }),
    });
  };
  if (componentName) {
    addComponent(componentName.toLowerCase() as Component, ".");
    return { name: nested ? toPluginName(scope, nested) : toPluginName(scope, tool, componentName) };
  }
  for (const component of Object.keys(componentDirectories) as Component[]) addComponent(component, component);
  const { ruleFile, addSettings } = toolFiles[tool] ?? {};
  if (ruleFile && reader.has(ruleFile)) reader.addEntry({ kind: "rule", file: ruleFile, ...(scope && { scope }) });
  addSettings?.(reader);
  return { name: toPluginName(scope, tool) };
}

/** Reads a listed `.mcp.json`, which is in `reader.directory`. */
export function readServersFile(reader: PluginReader, file: string, projectRoot: string | undefined): Head {
  const dialect = basename(reader.directory) === ".cursor" ? cursorDialect : { translate: claudeDialect.translate };
  addServers(reader, reader.readJson(basename(file)), dialect);
  return { name: toPluginName(getScope(reader.directory, projectRoot), "mcp") };
}
