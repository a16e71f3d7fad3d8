import type { CommandContext, CommandResult } from "@cratis/pi";
import type { ClaxOptions } from "../session/client.ts";
import type { Requester } from "../session/requester.ts";

export type Subcommand = (
  requester: Requester,
  args: string[],
  context: CommandContext<ClaxOptions>,
) => Promise<string | CommandResult>;
