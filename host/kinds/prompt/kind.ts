import { basename } from "node:path";
import { getField } from "../../base/front-matter.ts";
import type { Markdown } from "../../base/markdown.ts";
import type { Kind } from "../kind.ts";
import { claimContentName } from "../shared/content-name.ts";
import { getFirstLine } from "../shared/first-line.ts";
import { getProfileConditions } from "../shared/profile-conditions.ts";
import { registerPrompts } from "./register.ts";
import { listShellCommands } from "./template.ts";

/** Returns the line that completion shows. YAML reads the hint `[file]` as a list. */
function describePrompt(markdown: Markdown): string {
  const [hint, description] = ["argument-hint", "description"].map((key) => getField(markdown, key));
  const parts = [Array.isArray(hint) ? `[${hint.join(", ")}]` : hint, description ?? getFirstLine(markdown.body)];
  return parts.flatMap((part) => (part && typeof part === "string" ? part.replace(/\s+/g, " ") : [])).join(" — ");
}

export const prompt: Kind<"prompt"> = {
  describeMarkdown(markdown, { entry: { name, syntax }, stem, fromGlob }) {
    if (syntax && fromGlob && /(^|\/)readme$/i.test(stem)) return undefined;
    return {
      kind: "prompt",
      // Claude Code and Gemini CLI name `git/commit` "git:commit".
      name: name ?? (syntax ? stem.replaceAll("/", ":") : basename(stem)),
      description: describePrompt(markdown),
      shellCommands: listShellCommands(markdown.body, syntax),
      chars: markdown.body.length,
      when: getProfileConditions(markdown),
    };
  },

  describeExecution: ({ shellCommands }) =>
    shellCommands.length > 0 ? `runs: ${shellCommands.join("; ")}` : undefined,

  claimName: claimContentName,

  activate: registerPrompts,
};
