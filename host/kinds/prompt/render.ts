import { placeholderPatterns, type Syntax } from "../../runtime/markdown-placeholders.ts";
import { createArgumentSyntax, type Invocation, type Substitution } from "./arguments.ts";
import { quoteForShell } from "./shell-quoting.ts";
import { parseTemplate, type TemplatePart } from "./template.ts";

export interface Template {
  body: string;
  syntax: Syntax;
  argumentNames: string[];
}

/** The effects of rendering. */
export interface RenderHost {
  resolvePlaceholder(reference: string): string;
  runShell(command: string): Promise<string>;
  /** Resolves to `undefined` if `path` is not one that the prompt may include. */
  readPath(path: string): Promise<string | undefined>;
}

/** Substitutes in one pass, so that no value is expanded again. Runs the shell commands in order. */
export async function renderTemplate(template: Template, invocation: Invocation, host: RenderHost): Promise<string> {
  const { body, syntax, argumentNames } = template;
  const args = createArgumentSyntax(syntax, invocation, body, argumentNames);
  const pattern = new RegExp(`(${args.pattern.source})${syntax ? `|${placeholderPatterns[syntax].source}` : ""}`, "g");
  let hasUsedArguments = false;

  const substitute = ({ type, text }: TemplatePart): string =>
    text.replace(pattern, (reference, argument: string | undefined, offset: number) => {
      const value: Substitution | undefined = argument
        ? args.resolve(argument)
        : { text: host.resolvePlaceholder(reference) };
      if (!value) return type === "shell" ? reference : reference.replace(/^\\/, "");
      hasUsedArguments ||= argument !== undefined;
      if (type !== "shell") return value.text;
      // A quoted value leaves the quoting as it found it, so the earlier ones can be left out.
      return quoteForShell(text.slice(0, offset).replace(pattern, "x"), value);
    });

  // A value that cannot be quoted throws here, before any command has run.
  const parts = parseTemplate(body, syntax).map((part) => ({ type: part.type, text: substitute(part) }));
  const attachments = new Map<string, string>();
  let result = "";
  for (const { type, text } of parts) {
    const content = type === "file" ? await host.readPath(text) : undefined;
    if (type !== "file") result += type === "shell" ? await host.runShell(text) : text;
    else if (syntax === "gemini") result += content ?? `@{${text}}`;
    else {
      result += `@${text}`;
      if (content !== undefined) attachments.set(text, `<file name=${JSON.stringify(text)}>\n${content}\n</file>`);
    }
  }
  const unused = invocation.line && !hasUsedArguments ? args.formatUnused() : "";
  return [result, unused, ...attachments.values()].filter(Boolean).join("\n\n");
}
