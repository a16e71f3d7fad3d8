import { dirname, sep } from "node:path";
import { createPluginDataDirectory } from "../base/plugin-data.ts";
import type { Locations } from "../config/locations.ts";
import type { Capability, MarkdownKind } from "../plugins/capability.ts";

export type Syntax = Capability<MarkdownKind>["syntax"];

export interface PlaceholderOwner {
  capability: Capability<MarkdownKind>;
  options: Record<string, unknown>;
}

/** The placeholders that do not depend on a command's arguments. */
export const placeholderPatterns: Record<NonNullable<Syntax>, RegExp> = {
  "claude-code": /\$\{(?:CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR|SKILL_DIR)|user_config\.\w+)\}/g,
  gemini: /\$\{(?:extensionPath|workspacePath|\/)\}/g,
};

export const hasPlaceholders = (text: string, syntax: Syntax): boolean =>
  syntax !== undefined && text.search(placeholderPatterns[syntax]) >= 0;

/** Returns the value of `reference`, which matches one of `placeholderPatterns`. A secret option stays unexpanded. */
export function resolvePlaceholder(reference: string, owner: PlaceholderOwner, locations: Locations): string {
  const { capability, options } = owner;
  const name = reference.slice(2, -1);
  const toPosix = (path: string): string => path.replaceAll(sep, "/");
  if (name === "/") return "/";
  if (name === "CLAUDE_PLUGIN_ROOT" || name === "extensionPath") return toPosix(capability.directory);
  if (name === "CLAUDE_PROJECT_DIR" || name === "workspacePath") return toPosix(locations.projectRoot);
  if (name === "CLAUDE_SKILL_DIR") return toPosix(dirname(capability.file));
  if (name === "CLAUDE_PLUGIN_DATA") {
    return toPosix(createPluginDataDirectory(capability, locations));
  }
  const key = name.replace("user_config.", "");
  const schema = Object.hasOwn(capability.options, key) ? capability.options[key] : undefined;
  return schema && !("writeOnly" in schema) ? String(options[key] ?? "") : reference;
}

export function expandMarkdownPlaceholders(text: string, owner: PlaceholderOwner, locations: Locations): string {
  const { syntax } = owner.capability;
  if (!syntax) return text;
  return text.replace(placeholderPatterns[syntax], (reference) => resolvePlaceholder(reference, owner, locations));
}
