import { getField } from "../../base/front-matter.ts";
import type { Markdown } from "../../base/markdown.ts";
import type { Problem } from "../../base/problems.ts";
import type { MarkdownKind } from "../capability.ts";

const commandKeys = ["model", "effort", "allowed-tools", "disallowed-tools", "context", "agent", "shell"];

/** The front matter keys that change how Claude Code runs each kind, and have no effect in Pi. */
const unsupportedKeys: Partial<Record<MarkdownKind, string[]>> = {
  prompt: commandKeys,
  skill: [...commandKeys, "paths"],
  agent: ["permissionMode", "isolation", "memory", "background"],
};

/** These values ask for what Pi does. */
const defaultValues: unknown[] = [undefined, false, "", "inherit", "default", "bash"];

/** Returns one warning for the parts of a Claude Code skill, command or agent that Pi does not apply. */
export function findUnsupportedParts(markdown: Markdown, kind: MarkdownKind): Problem[] {
  const keys = ["hooks", "mcpServers", ...(unsupportedKeys[kind] ?? [])].filter(
    (key) => !defaultValues.includes(getField(markdown, key)),
  );
  const parts = keys.length > 0 ? [`${keys.map((key) => `"${key}"`).join(", ")} in front matter`] : [];
  if (kind === "skill" && /(^|\s)!`[^`\n]+`|^```!/m.test(markdown.body)) parts.push("shell commands in a skill");
  if (parts.length === 0) return [];
  const cause = `Pi does not support ${parts.join(", or ")}.`;
  return [{ code: "unsupported-component", file: markdown.file, cause, fix: `The rest of the ${kind} works.` }];
}
