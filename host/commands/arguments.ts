import { parseArgs } from "node:util";

/** Returns the only argument of a command that has no options. */
export function parseSingleName(args: string[]): string | undefined {
  const [name, extra] = parseArgs({ args, allowPositionals: true }).positionals;
  if (extra !== undefined) throw new Error(`The command takes one name, but also received "${extra}".`);
  return name;
}
