export interface PiFlag {
  /** The long name, also if the short one was given. */
  name: string;
  value?: string;
}

const longNames = new Map([
  ["-e", "--extension"],
  ["-n", "--name"],
  ["-nc", "--no-context-files"],
  ["-ne", "--no-extensions"],
  ["-np", "--no-prompt-templates"],
  ["-ns", "--no-skills"],
  ["-t", "--tools"],
  ["-xt", "--exclude-tools"],
]);

/**
 * The flags that take the next argument as their value, even if it starts with a dash. Pi's other flags take no such
 * value, so theirs cannot be mistaken for a flag.
 */
const valueFlags = new Set(
  `--api-key --append-system-prompt --exclude-tools --export --extension --fork --mode --model --models --name
   --prompt-template --provider --session --session-dir --session-id --skill --system-prompt --theme --thinking
   --tools`.split(/\s+/),
);

/** Returns the flags in Pi's arguments `args`, in order. Pi has no `-abc` clusters and no `--flag=value` form. */
export function parsePiFlags(args: readonly string[] = process.argv.slice(2)): PiFlag[] {
  const flags: PiFlag[] = [];
  const remaining = args.values();
  for (const argument of remaining) {
    if (argument === "--") break;
    const name = longNames.get(argument) ?? argument;
    if (valueFlags.has(name)) flags.push({ name, value: remaining.next().value });
    else if (name.startsWith("-")) flags.push({ name });
  }
  return flags;
}

/** Returns the last value given for the flag with the long name `name`, which is the value that Pi uses. */
export const getPiFlagValue = (name: string, args?: readonly string[]): string | undefined =>
  parsePiFlags(args).findLast((flag) => flag.name === name && flag.value !== undefined)?.value;
