// The file names that identify a layout. They are apart from the readers, which a start with a valid cache does not import.
import { join } from "node:path";
import type { MarkdownKind } from "../capability.ts";
import { hasDirectoryEntry } from "../files.ts";

export const marketplaceFile = ".claude-plugin/marketplace.json";
export const ruleGlob = "**/*.{md,mdc}";
export const catalogFile = "profile-catalog.json";
export const corpusDirectory = ".cratis/ai";
export const corpusServersFile = "mcp-servers.json";

export const conventionDirectories: { kind: MarkdownKind; name: string; glob: string }[] = [
  { kind: "skill", name: "skills", glob: "**/SKILL.md" },
  { kind: "rule", name: "rules", glob: ruleGlob },
  { kind: "rule", name: "instructions", glob: "**/*.instructions.md" },
  { kind: "agent", name: "agents", glob: "**/*.md" },
  { kind: "prompt", name: "prompts", glob: "*.md" },
];

/** Whether `stem`, a path without its extension, describes its directory and is therefore not a rule. */
export const isProjectDocument = (stem: string): boolean => /(^|\/)(readme|changelog|license)$/i.test(stem);

/** A checkout of the Cratis corpus keeps its content in `corpusDirectory`. */
export function findContentDirectory(directory: string): string {
  const corpus = join(directory, corpusDirectory);
  const names = [catalogFile, corpusServersFile, ...conventionDirectories.map(({ name }) => name)];
  const isCorpus = names.some((name) => hasDirectoryEntry(corpus, name));
  return isCorpus && !hasDirectoryEntry(directory, catalogFile) ? corpus : directory;
}
