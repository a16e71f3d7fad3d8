import { getKind } from "../kinds/index.ts";
import type { ShellCommand } from "../kinds/kind.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Workspace } from "../plan/workspace.ts";

/** Returns the `cratis-pi` subcommands that plugins provide, including inactive ones. */
export const listShellCommands = ({ plan }: Workspace): (ShellCommand & { planned: PlannedCapability })[] =>
  plan.capabilities.flatMap((planned) => {
    const command = getKind(planned.capability).toShellCommand?.(planned);
    return command ? { ...command, planned } : [];
  });
