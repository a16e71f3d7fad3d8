import { basename, join } from "node:path";
import { CatalogServer, ServerCatalog } from "../../../manifest/schema/catalogs.ts";
import type { Entry } from "../../../manifest/types.ts";
import { ignoreErrors } from "../../base/problems.ts";
import { findNearestMatch } from "../../base/suggest.ts";
import { readText } from "../../base/text.ts";
import { addClaudeComponents, hasClaudeLayout, readClaudePlugin } from "./claude-code.ts";
import { catalogFile, conventionDirectories, corpusServersFile, ruleGlob } from "./layout.ts";
import { derivePluginName, getChild, type Head, listChildren, type PluginReader } from "./reader.ts";

function addCatalogServers(reader: PluginReader): void {
  const json = reader.readJson(corpusServersFile);
  if (!json || !reader.validate(ServerCatalog, json)) return;
  for (const [, node] of listChildren(getChild(json, "servers"))) {
    if (!reader.validate(CatalogServer, node)) continue;
    const { id, command, args, env, description, profiles } = node.value as Entry<"mcp-server"> & {
      profiles: string[];
    };
    const optional = { ...(env && { env }), ...(description && { description }) };
    const when = { listedProfiles: profiles };
    reader.addEntry({ kind: "mcp-server", id, command, args, variables: "none", ...optional, when }, node);
  }
}

/** Reads a directory that holds files of one kind, and no component directories. */
function addSingleKind(reader: PluginReader): void {
  const name = basename(reader.directory).toLowerCase();
  const named = conventionDirectories.find((directory) => directory.name === name);
  // The Markdown of a whole project or package is its documentation, and must not fill the system prompt.
  const isProject = ["package.json", ".git", ".cratis"].some((path) => reader.has(path));
  if (name === "commands") reader.addFiles(".", "**/*.md", { kind: "prompt", syntax: "claude-code" });
  else if (named && named.kind !== "rule") reader.addFiles(".", named.glob, { kind: named.kind });
  else if (!isProject && (named || !reader.addFiles(".", "**/SKILL.md", { kind: "skill" }))) {
    if (!/^(hooks|output-styles)$/.test(name)) reader.addFiles(".", ruleGlob, { kind: "rule" });
  }
  if (reader.entries.length + reader.problems.length > 0) return;
  const cause = "The directory is neither a plugin nor a directory of rules.";
  const names = [...conventionDirectories.map((directory) => directory.name), "commands"];
  const fix = `Add a manifest.json or one of the directories ${names.join(", ")}.`;
  reader.problems.push({ code: "missing-plugin", file: reader.directory, cause, fix });
}

/** The directory's Markdown would load by convention, and hide that the manifest's code does not. */
function reportMisnamedManifest(reader: PluginReader): void {
  const name = findNearestMatch("manifest.json", reader.matchFiles(".", "*.{json,jsonc,json5}"));
  const file = name && join(reader.directory, name);
  if (!file || !ignoreErrors(() => readText(file))?.includes('"capabilities"')) return;
  const cause = "The file looks like a manifest, but is not read under this name.";
  reader.problems.push({ code: "missing-file", file, cause, fix: "Rename it to manifest.json." });
}

/** Reads a directory that has no manifest of any format. */
export function readConvention(reader: PluginReader): Head {
  reportMisnamedManifest(reader);
  const hasAny = (...paths: string[]): boolean => paths.some((path) => reader.has(path));
  const hasCatalog = reader.has(catalogFile);
  const head = { name: derivePluginName(reader.directory), ...(hasCatalog && { profileCatalog: catalogFile }) };
  const isCorpus = hasAny(catalogFile, corpusServersFile, "rules", "instructions", "prompts");
  // In a directory of rules, `agents/` contains the rules about agents.
  const isRuleDirectory = /^(rules|instructions)$/i.test(basename(reader.directory));
  if (!isRuleDirectory && !isCorpus && hasClaudeLayout(reader)) return readClaudePlugin(reader);
  if (isRuleDirectory || !(isCorpus || hasAny("skills", "agents"))) addSingleKind(reader);
  else {
    for (const { kind, name, glob } of conventionDirectories) {
      reader.addFiles(name, glob, { kind, id: name, ...(kind === "rule" && { filterByLanguage: hasCatalog }) });
    }
    addClaudeComponents(reader);
  }
  addCatalogServers(reader);
  return head;
}
