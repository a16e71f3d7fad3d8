import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { toPrintable } from "../base/format.ts";
import { messageOf } from "../base/problems.ts";
import { splitCommandArguments } from "./command-arguments.ts";

export interface CommandResult {
  text: string;
  /** Shows the text as an error, and makes a shell exit with 1. */
  failed?: boolean;
}

interface SlashCommand {
  name: string;
  description: string;
  /** Returns every argument string that can be completed after the command's name. */
  completions(): string[];
  /** `line` is the text from which `args` were split. */
  run(args: string[], ctx: ExtensionCommandContext, line: string): Promise<CommandResult & { reload?: boolean }>;
}

export function registerCommand(pi: ExtensionAPI, { name, description, completions, run }: SlashCommand): void {
  pi.registerCommand(name, {
    description,
    getArgumentCompletions(prefix) {
      // Offer multi-word completions, such as `enable <id>`, only after the first word is complete.
      const matchesPrefix = (completion: string): boolean =>
        completion.startsWith(prefix) && completion.includes(" ") === prefix.includes(" ");
      const matches = completions().filter(matchesPrefix);
      // While the completion list is open, Enter selects an item instead of running the command.
      const isComplete = matches.length === 0 || matches.includes(prefix);
      return isComplete ? null : matches.map((value) => ({ value, label: value }));
    },
    async handler(line, ctx) {
      const { text, failed, reload } = await run(splitCommandArguments(line), ctx, line).catch((error: unknown) => ({
        text: messageOf(error),
        failed: true,
        reload: false,
      }));
      // A reload redraws the screen and invalidates `ctx`, so keep `ui` and show the text afterwards.
      const { hasUI, ui } = ctx;
      // Pi refuses to reload in the middle of a response.
      if (reload) await ctx.waitForIdle().then(() => ctx.reload());
      if (text && hasUI) ui.notify(toPrintable(text), failed ? "error" : "info");
      else if (text) console.error(toPrintable(text));
    },
  });
}
