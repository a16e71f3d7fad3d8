import { type BaseContext, type ShellCommand, shellCommands } from "@cratis/pi";
import { createShellCheck } from "../shell-check.ts";
import { loadCatalog, packagedGroup } from "./catalog.ts";
import { describeMutation } from "./classify.ts";

const relevancePattern = /(?<![.@\w])cratis\b/i;
const cratisCliPattern = /^cratis(\.cli)?(@|$)/;

function describeMutations(commands: ShellCommand[], context: BaseContext): string[] {
  try {
    const catalog = loadCatalog(context);
    return [...new Set(commands.flatMap((command) => describeMutation(command, catalog) ?? []))];
  } catch (error) {
    // An invalid catalog blocks only the commands that may belong to its group.
    const mayBeGroup = (word: string): boolean => word.toLowerCase() === packagedGroup || word.includes("$");
    if (commands.some(({ args }) => args.some(mayBeGroup))) throw error;
    return [];
  }
}

export const checkShell = createShellCheck(relevancePattern, (event, context) => {
  const commands = shellCommands(event).filter(({ name }) => cratisCliPattern.test(name));
  const mutations = commands.length > 0 ? describeMutations(commands, context) : [];
  if (mutations.length === 0) return undefined;
  return {
    cause: ["this may change a live Chronicle store.", ...mutations.map((mutation) => `- ${mutation}.`)].join("\n"),
    remedy: "Tell the user the command, its target (server, event store, namespace) and its effect, and ask.",
  };
});
