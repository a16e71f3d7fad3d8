import { dirname, join } from "node:path";
import Type, { type Static } from "typebox";
import { readText } from "../../base/text.ts";
import { addServers, escapeLiteralDollars } from "./mcp-servers.ts";
import { derivePluginName, getChild, type Head, type PluginReader, toIdentifier } from "./reader.ts";

export const geminiManifestFile = "gemini-extension.json";
const syntax = "gemini";

const Manifest = Type.Object({
  name: Type.String({ minLength: 1 }),
  description: Type.Optional(Type.String()),
  contextFileName: Type.Optional(Type.Union([Type.String(), Type.Array(Type.String())])),
  settings: Type.Optional(Type.Array(Type.Object({ envVar: Type.String({ pattern: "^[A-Za-z_]\\w*$" }) }))),
});
const knownKeys = [
  ...Object.keys(Manifest.properties),
  ...["$schema", "mcpServers", "version", "author", "license", "homepage", "repository", "keywords"],
];

const translate = (text: string): string =>
  escapeLiteralDollars(text.replace(/\$([A-Za-z_]\w*)/g, "${$1}"))
    .replaceAll("${extensionPath}", "${pluginRoot}")
    .replaceAll("${workspacePath}", "${projectRoot}")
    .replace(/\$\{(\/|pathSeparator)\}/g, "/");

/** Adds each context file as a rule, and then each Markdown file that a line such as `@./guide.md` imports. */
function addContextFiles(reader: PluginReader, paths: string[]): void {
  const pending = [...paths];
  const added = new Set<string>();
  for (const path of pending) {
    reader.tryRead(() => {
      const file = reader.confine(path);
      if (added.has(file)) return;
      added.add(file);
      reader.addEntry({ kind: "rule", id: added.size === 1 ? "context" : `context-${added.size}`, file, syntax });
      if (!reader.has(file)) return;
      const imports = readText(join(reader.directory, file)).matchAll(/^@(\S+\.md)[ \t]*$/gm);
      pending.push(...imports.map(([, target = ""]) => join(dirname(file), target)));
    });
  }
}

export function readGeminiExtension(reader: PluginReader): Head {
  const manifest = reader.readJson(geminiManifestFile);
  if (!manifest || !reader.validate(Manifest, manifest)) return { name: derivePluginName(reader.directory) };
  const { name, description, contextFileName, settings = [] } = manifest.value as Static<typeof Manifest>;
  addContextFiles(reader, [contextFileName ?? (reader.has("GEMINI.md") ? "GEMINI.md" : [])].flat());
  reader.addFiles("commands", "**/*.toml", { kind: "prompt", id: "commands", syntax });
  reader.addFiles("skills", "**/SKILL.md", { kind: "skill", id: "skills", syntax });
  reader.addFiles("agents", "**/*.md", { kind: "agent", id: "agents", syntax });
  const env = Object.fromEntries(settings.map(({ envVar }) => [envVar, `\${${envVar}:-}`]));
  addServers(reader, getChild(manifest, "mcpServers"), { translate, env, infersSse: true });
  reader.reportOtherKeys(manifest, knownKeys, geminiManifestFile);
  reader.reportUnsupportedPaths({ "hooks/hooks.json": "Gemini CLI's hooks", policies: "Gemini CLI's policies" });
  return { name: toIdentifier(name), ...(description && { description }) };
}
