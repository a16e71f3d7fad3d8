import type { CommandContext, CommandResult, Context } from "@cratis/pi";
import { getPiClient } from "../comments/pi-client.ts";
import { type ClaxOptions, createShellClient } from "../session/client.ts";
import { describeError, redactSecrets } from "../session/error-reporting.ts";
import { Requester } from "../session/requester.ts";
import { runMove, runQueue, runServe, runStop } from "./embedded.ts";
import { runList, runOpen } from "./pages.ts";
import { queueUsage } from "./queue.ts";
import { runDoctor, runStatus } from "./status.ts";
import type { Subcommand } from "./subcommand.ts";

/** Maps each name to its handler and its maximum argument count. */
const subcommands = new Map<string, [Subcommand, number]>([
  ["open", [runOpen, 1]],
  ["list", [runList, 0]],
  ["status", [runStatus, 0]],
  ["doctor", [runDoctor, 0]],
  ["serve", [runServe, 0]],
  ["stop", [runStop, 0]],
  ["move", [runMove, 0]],
  ["queue", [runQueue, Number.POSITIVE_INFINITY]],
]);

const usage = `Usage: clax <command>
  open [ID or URL]  Open that page, the only page or the gallery, signed in
  list              List the pages
  status            Show the server and the session
  doctor            Check the setup
For the embedded server:
  serve, stop       Start or stop it
  move              Copy its pages, documents and comments to the real Clax
${queueUsage.replace(/^clax/gm, " ")}`;

export default async function runClaxCommand(
  [name = "", ...args]: string[],
  context: CommandContext<ClaxOptions>,
): Promise<CommandResult> {
  const [runSubcommand, maxArgumentCount = 0] = subcommands.get(name) ?? [];
  if (!runSubcommand || args.length > maxArgumentCount)
    return { text: usage, failed: !/^(help|--help|-h)$/.test(name) };
  const client = context.pi ? getPiClient(context as Context<ClaxOptions>) : context.state(createShellClient);
  const requester = new Requester(client, { start: "any", signal: context.signal, progress: context.progress });
  const result = await runSubcommand(requester, args, context).catch((error: unknown) => {
    const { code, message } = describeError(client, error);
    return { text: code === "internal" ? message : `${code}: ${message}`, failed: true };
  });
  const { text, failed } = typeof result === "string" ? { text: result, failed: false } : result;
  // Titles come from agents and other machines, so control characters are removed before terminal output.
  return { text: redactSecrets(client, text).replace(/(?!\n)\p{Cc}/gu, " "), failed };
}
