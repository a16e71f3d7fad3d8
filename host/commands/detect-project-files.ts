import { existsSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath } from "../base/paths.ts";
import { ignoreErrors } from "../base/problems.ts";
import { readText } from "../base/text.ts";
import type { Plugin } from "../plugins/capability.ts";
import { listProjectFiles } from "./detect-profiles.ts";

const corpusDirectories = [".ai", ".cratis/ai"];

/** Captures the path to list, for each file that shows that another agent is configured there. */
const componentPatterns = [
  /^((?:.*\/)?\.claude)\/(?:(?:skills|rules|agents|commands)(?:\/|$)|settings\.json$|CLAUDE\.md$)/,
  /^((?:.*\/)?\.cursor)\/(?:(?:skills|rules|agents|commands)(?:\/|$)|mcp\.json$)/,
  /^(\.github)\/(?:(?:instructions|prompts|agents|chatmodes|skills)(?:\/|$)|copilot-instructions\.md$)/,
  /^(\.mcp\.json)$/,
];

/** Returns other agents' directories and files in `root` that no plugin comes from yet, as items for `plugins`. */
export function detectProjectFiles(root: string, plugins: Plugin[]): string[] {
  const corpora = corpusDirectories.map((directory) => realPath(join(root, directory)));
  const found = listProjectFiles(root).flatMap((file) => {
    const path = componentPatterns.map((pattern) => pattern.exec(file)?.[1]).find(Boolean);
    if (!path || file.includes(".claude/worktrees/")) return [];
    // A Cratis installation links each agent's directory to one corpus, which Pi loads already.
    const isCorpusLink = corpora.some((corpus) => isInside(corpus, realPath(join(root, file))));
    return { path, isCorpusLink };
  });
  const isLoaded = (path: string): boolean =>
    plugins.some(({ source }) => isInside(realPath(join(root, path)), source));
  return [...Map.groupBy(found, ({ path }) => path)]
    .filter(([path, files]) => !files.some(({ isCorpusLink }) => isCorpusLink) && !isLoaded(path))
    .map(([path]) => (path.startsWith(".") ? path : `./${path}`));
}

/** Returns the directory of a Cratis corpus that predates `cratis ai install` and that Pi loads by itself. */
export function findOlderCorpus(root: string): string | undefined {
  if (existsSync(join(root, ".cratis/ai.manifest.json"))) return undefined;
  return corpusDirectories.find((directory) => {
    const corpus = realPath(join(root, directory));
    const isLinked = ["AGENTS.md", ".agents/skills"].some((link) => isInside(corpus, realPath(join(root, link))));
    return isLinked && /cratis/i.test(ignoreErrors(() => readText(join(corpus, "rules/general.md"))) ?? "");
  });
}
