import type { ShellCommand } from "@cratis/pi";
import type { Catalog, ListedCommand } from "./catalog.ts";

interface ParsedCommandPath {
  /** The positional arguments before the first unknown option. */
  path: string[];
  /** An unknown option ended the path, since the word after it may be its value. */
  isIncomplete: boolean;
  /** An argument that was skipped as an option's value equals the group name. */
  hasGroupAsOptionValue: boolean;
}

function parseCommandPath(args: string[], { group, flagOptions, valueOptions }: Catalog): ParsedCommandPath {
  const parsed: ParsedCommandPath = { path: [], isIncomplete: false, hasGroupAsOptionValue: false };
  for (let index = 0; index < args.length && !parsed.isIncomplete; index++) {
    const word = args[index] ?? "";
    if (!word.startsWith("-")) parsed.path.push(word);
    else if (valueOptions.includes(word))
      parsed.hasGroupAsOptionValue = args[++index] === group || parsed.hasGroupAsOptionValue;
    else parsed.isIncomplete = !flagOptions.includes(word) && !valueOptions.includes(word.split("=", 1)[0] ?? "");
  }
  return parsed;
}

/** A quoted `--help` is probably a value, and one after `--` is an operand, so neither counts. */
function isHelpRequest({ writtenArgs }: ShellCommand, { helpOptions, versionOptions }: Catalog): boolean {
  const end = writtenArgs.indexOf("--");
  const options = writtenArgs.slice(0, end < 0 ? undefined : end).map((word) => word.toLowerCase());
  return [...helpOptions, ...versionOptions].some((option) => options.includes(option));
}

/** Returns the longest listed command that is a prefix of `words`. A mutating command wins a tie. */
function findListedCommand(words: string[], { mutating, readOnly }: Catalog): ListedCommand | undefined {
  return [...mutating, ...readOnly]
    .filter(({ command }) => command.split(" ").every((word, index) => word === words[index]))
    .sort((a, b) => b.command.length - a.command.length)[0];
}

/**
 * Describes how `command` may change a store, or returns undefined if it is read-only. The text quotes only words from
 * `catalog`, because any other argument may be a credential.
 */
export function describeMutation(command: ShellCommand, catalog: Catalog): string | undefined {
  if (isHelpRequest(command, catalog)) return undefined;
  const args = command.args.map((word) => word.toLowerCase());
  const { path, isIncomplete, hasGroupAsOptionValue } = parseCommandPath(args, catalog);
  const [group, ...words] = path;
  if (group !== catalog.group) {
    const isAmbiguous = group === undefined ? isIncomplete && args.includes(catalog.group) : /[$`*?[]/.test(group);
    const mayBeGroup = isAmbiguous || (hasGroupAsOptionValue && group !== undefined);
    return mayBeGroup ? `\`cratis …\` has ambiguous arguments and may be a ${catalog.group} command` : undefined;
  }

  const listed = findListedCommand(words, catalog);
  if (listed && catalog.readOnly.includes(listed)) return undefined;
  if (listed) return `\`cratis ${group} ${listed.command}\` ${listed.effect ?? "changes the store"}`;
  const isKnownSubgroup = [...catalog.mutating, ...catalog.readOnly].some((entry) =>
    entry.command.startsWith(`${words[0]} `),
  );
  return `\`cratis ${group}${isKnownSubgroup ? ` ${words[0]}` : ""} …\` is not known to be read-only`;
}
