import type { Syntax } from "../../runtime/markdown-placeholders.ts";

/** `text` is literal text, a shell command or a file's path. Each may contain placeholders. */
export interface TemplatePart {
  type: "text" | "shell" | "file";
  text: string;
}

/** A fenced or an inline shell command, or a mention. Punctuation at the end of a mention belongs to the sentence. */
const claudePattern =
  /^```![ \t]*\n(?<fenced>(?:(?!```).*\n)*)```|(?<!\S)!`(?<inline>[^`\n]+)`|(?<!\S)@(?<path>[^\s`"']*[^\s`"'.,;:!?)])/gm;

function parseClaudeTemplate(template: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let offset = 0;
  for (const { 0: match, index, groups: { fenced, inline, path } = {} } of template.matchAll(claudePattern)) {
    parts.push({ type: "text", text: template.slice(offset, index) });
    parts.push(path ? { type: "file", text: path } : { type: "shell", text: (fenced ?? inline ?? "").trim() });
    offset = index + match.length;
  }
  return [...parts, { type: "text", text: template.slice(offset) }];
}

/** `!{...}` and `@{...}` end at the brace that balances the first. One that is never closed is text. */
function parseGeminiTemplate(template: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let [offset, start, depth] = [0, 0, 0];
  for (const { 0: token, index } of template.matchAll(/[!@]?\{|\}/g)) {
    if (depth === 0 && token.length === 1) continue;
    if (depth === 0) start = index;
    depth += token === "}" ? -1 : 1;
    if (depth > 0) continue;
    parts.push({ type: "text", text: template.slice(offset, start) });
    parts.push({ type: template[start] === "!" ? "shell" : "file", text: template.slice(start + 2, index).trim() });
    offset = index + 1;
  }
  return [...parts, { type: "text", text: template.slice(offset) }];
}

/** Splits `template` before any argument is substituted, so that an argument cannot become a command or a file. */
export function parseTemplate(template: string, syntax: Syntax): TemplatePart[] {
  if (!syntax) return [{ type: "text", text: template }];
  return syntax === "gemini" ? parseGeminiTemplate(template) : parseClaudeTemplate(template);
}

export const listShellCommands = (template: string, syntax: Syntax): string[] =>
  parseTemplate(template, syntax).flatMap(({ type, text }) => (type === "shell" ? text : []));
