import type { Locations } from "../../config/locations.ts";
import type { Capability } from "../../plugins/capability.ts";
import type { CommandFile } from "../../runtime/command-directory.ts";
import { readMarkdownBody } from "../../runtime/markdown-body.ts";
import { createArgumentSyntax, type Invocation } from "./arguments.ts";

const reservedCharacters = process.platform === "win32" ? /[\\/:*?"<>|]/ : /\//;

/** Pi names a prompt template after its file. */
export const isTemplateName = (name: string): boolean => !reservedCharacters.test(name);

/** Pi cannot expand another tool's syntax, so that body refers the model to the file. */
const createTemplateBody = (prompt: Capability<"prompt">, locations: Locations): string =>
  prompt.syntax
    ? `Read the command in ${prompt.file} and follow it. Its arguments: $ARGUMENTS`
    : readMarkdownBody(prompt, locations);

/**
 * Returns a prompt template that makes Pi list and complete `name`. Pi expands its body only where no `input` event fires:
 * for `steer` and `follow_up` on Pi 0.73.
 */
export const createTemplateFile = (name: string, prompt: Capability<"prompt">, locations: Locations): CommandFile => [
  `${name}.md`,
  `---\ndescription: ${JSON.stringify(prompt.description)}\n---\n${createTemplateBody(prompt, locations)}`,
];

/** Returns the text to which Pi would expand the template of `prompt`. */
export function expandTemplateBody(prompt: Capability<"prompt">, invocation: Invocation, locations: Locations): string {
  const body = createTemplateBody(prompt, locations);
  const { pattern, resolve } = createArgumentSyntax(undefined, invocation, body, []);
  return body.replace(pattern, (reference) => resolve(reference)?.text ?? reference);
}
