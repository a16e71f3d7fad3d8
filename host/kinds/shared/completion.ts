import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { toPrintable } from "../../base/format.ts";

type Provider = ReturnType<Parameters<ExtensionUIContext["addAutocompleteProvider"]>[0]>;
type Item = Parameters<Provider["applyCompletion"]>[3];

export const createSuggestion = (command: string, description: string): Item => ({
  value: command,
  label: toPrintable(command),
  description: toPrintable(description),
});

function hasSubsequence(text: string, query: string): boolean {
  let position = 0;
  return [...query].every((character) => {
    position = text.indexOf(character, position) + 1;
    return position > 0;
  });
}

/** Lower is better. Returns 3 if `command` does not match. */
function rankCommand(command: string, query: string): number {
  const name = command.toLowerCase();
  const bareQuery = query.replace(/^skill:/, "");
  if (name.startsWith(query) || name.startsWith(`skill:${query}`)) return 0;
  if (name.includes(bareQuery) && hasSubsequence(name, query)) return 1;
  return hasSubsequence(name, query) ? 2 : 3;
}

/** Returns `base` with the result of `listCommands` among its suggestions for a slash command. */
export const addCommandSuggestions = (base: Provider, listCommands: () => Item[]): Provider => ({
  ...(base.triggerCharacters && { triggerCharacters: base.triggerCharacters }),
  applyCompletion: (...args) => base.applyCompletion(...args),
  shouldTriggerFileCompletion: (...args) => base.shouldTriggerFileCompletion?.(...args) ?? true,
  async getSuggestions(lines, cursorLine, cursorColumn, options) {
    const suggestions = await base.getSuggestions(lines, cursorLine, cursorColumn, options);
    const prefix = (lines[cursorLine] ?? "").slice(0, cursorColumn);
    if (options.force || !/^\/\S*$/.test(prefix)) return suggestions;
    const getRank = ({ value }: Item): number => rankCommand(value, prefix.slice(1).toLowerCase());
    const matches = listCommands().filter((item) => getRank(item) < 3);
    if (matches.length === 0) return suggestions;
    // Enter runs the first item, so a loose match of `base` must not precede a close one.
    return { prefix, items: [...(suggestions?.items ?? []), ...matches].sort((a, b) => getRank(a) - getRank(b)) };
  },
});
