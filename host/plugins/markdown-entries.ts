import { basename, dirname, join } from "node:path";
import type { Entry } from "../../manifest/types.ts";
import { readMarkdown } from "../base/markdown.ts";
import { confinePath } from "../base/paths.ts";
import { collectProblem, type Problem } from "../base/problems.ts";
import { readTomlPrompt } from "../base/toml-prompt.ts";
import type { Origin } from "../config/origin.ts";
import type { MarkdownKind, PluginContent, PluginHead } from "./capability.ts";
import { createCapability } from "./create-capability.ts";
import { findUnsupportedParts } from "./formats/claude-markdown.ts";
import type { LoadContext } from "./kind.ts";

export interface MarkdownFiles {
  directory: string;
  /** Relative to `directory`. */
  files: string[];
  fromGlob: boolean;
  origin: Origin;
}

/** Returns "add" for `skills/add/SKILL.md`, `add.prompt.md` and `add.instructions.md`. */
function getStem(directory: string, file: string): string {
  if (basename(file).toLowerCase() === "skill.md") return basename(dirname(join(directory, file)));
  return file.replace(/(\.(prompt|instructions|agent|chatmode))?\.(md|mdc|markdown|toml)$/i, "");
}

/** Creates one capability for each file of a Markdown entry. An invalid file is reported and skipped. */
export function createMarkdownCapabilities(
  plugin: PluginHead,
  entry: Entry<MarkdownKind>,
  { directory, files, fromGlob, origin }: MarkdownFiles,
  { getKind, boundary }: LoadContext,
): Pick<PluginContent, "capabilities" | "problems"> {
  const problems: Problem[] = [];
  const capabilities = files.flatMap((relativeFile) => {
    const file = join(directory, relativeFile);
    const stem = getStem(directory, relativeFile);
    const description = collectProblem(problems, file, () => {
      if (boundary) confinePath(file, boundary);
      const markdown = /\.toml$/i.test(file) ? readTomlPrompt(file) : readMarkdown(file);
      if (entry.syntax === "claude-code") problems.push(...findUnsupportedParts(markdown, entry.kind));
      return getKind(entry).describeMarkdown?.(markdown, { entry, stem, fromGlob });
    });
    if (!description) return [];
    const localId =
      fromGlob && entry.id ? `${entry.id}/${stem}` : (entry.prefix ? `${entry.prefix}/` : "") + (entry.id ?? stem);
    return createCapability(plugin, entry, localId, { ...description, file, origin, source: file });
  });
  return { capabilities, problems };
}
