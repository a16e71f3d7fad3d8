import { statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Plugin } from "../capability.ts";
import type { Declaration } from "../entries.ts";
import type { LoadContext } from "../kind.ts";
import { readAgentPlugin } from "./agent-plugins.ts";
import { hasClaudeManifest, readClaudePlugin } from "./claude-code.ts";
import { readConvention } from "./convention.ts";
import { geminiManifestFile, readGeminiExtension } from "./gemini.ts";
import { corpusDirectory, findContentDirectory } from "./layout.ts";
import type { MarketplaceItem } from "./marketplace.ts";
import { readProjectFiles, readServersFile } from "./project-files.ts";
import { type Head, PluginReader } from "./reader.ts";

function readDirectory(reader: PluginReader, projectRoot?: string, item?: MarketplaceItem): Head {
  if (item || hasClaudeManifest(reader)) return readClaudePlugin(reader, item);
  if (reader.has(geminiManifestFile)) return readGeminiExtension(reader);
  if (reader.has("plugin.json")) return readAgentPlugin(reader);
  return readProjectFiles(reader, projectRoot) ?? readConvention(reader);
}

/** Derives the manifest of `path`, which is a directory without a `manifest.json`, or a file of MCP servers. */
export function readFormat(
  path: string,
  { boundary, projectRoot }: LoadContext,
  item?: MarketplaceItem,
): Declaration & Pick<Plugin, "directory" | "source" | "inputs" | "isSingleFile"> {
  const isSingleFile = statSync(path).isFile();
  const directory = isSingleFile ? dirname(path) : item ? path : findContentDirectory(path);
  const reader = new PluginReader(directory, boundary);
  const head = isSingleFile ? readServersFile(reader, path, projectRoot) : readDirectory(reader, projectRoot, item);
  const { entries, problems } = reader;
  const rootInputs = [path, join(path, corpusDirectory)].map((input) => relative(directory, input) || ".");
  const inputs = [...(isSingleFile ? [] : rootInputs), ...reader.inputs];
  return { head, entries, problems, directory, inputs, source: isSingleFile ? path : directory, isSingleFile };
}
