import type { ExtensionAPI, ExtensionContext, SessionStartEvent, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { KindName } from "../../manifest/types.ts";
import type { Locations } from "../config/locations.ts";
import type { CommandResult } from "../pi/command.ts";
import type { PlanKind } from "../plan/kind.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import type { Capability } from "../plugins/capability.ts";
import type { EntryKind } from "../plugins/kind.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Toolbox } from "../runtime/toolbox/toolbox.ts";

/** The parameters of `Kind.activate`. */
export interface Activation {
  /** The API of the entry that activates the capabilities. */
  pi: ExtensionAPI;
  ctx: ExtensionContext;
  startEvent: SessionStartEvent;
  runtime: Runtime;
  toolbox: Toolbox;
}

export type { NameClaim } from "../plan/kind.ts";

/** A subcommand of `cratis-pi`. */
export interface ShellCommand {
  name: string;
  description: string;
  run(args: string[], runtime: Runtime): Promise<CommandResult>;
}

/** How a capability applies to a file, or why it does not. */
export interface FileExplanation {
  applies: boolean;
  text: string;
  /** Whether a small change to a glob would make it apply. */
  isNearMiss?: boolean;
}

/** `unknown` means that the decision would require running a plugin's code. */
export interface CallPrediction {
  outcome: "blocks" | "passes" | "unknown";
  reason?: string;
}

/** Everything that the host knows about one kind of capability. Only `activate` may have side effects. */
export interface Kind<Name extends KindName = KindName> extends EntryKind<Name>, PlanKind<Name> {
  /** Called once for each entry that has active capabilities of this kind. Pi's start waits for it. */
  activate?(active: PlannedCapability<Name>[], activation: Activation): void | Promise<void>;
  /** Describes how the capability applies to one of `files`, for `explain`. Returns `undefined` if it does not apply. */
  describeFileEffect?(capability: Capability<Name>, files: string[]): string | undefined;
  /** Like `describeFileEffect`, for a kind that also says why a capability does not apply. */
  explainFile?(
    capability: Capability<Name>,
    files: string[],
    locations: Locations,
  ): Promise<FileExplanation | undefined>;
  /** Returns the decision on a call that is not made, or `undefined` if the capability would not check it. */
  predictDecision?(
    planned: PlannedCapability<Name>,
    event: ToolCallEvent,
    runtime: Runtime,
  ): Promise<CallPrediction | undefined>;
  /** Whether calls of the tool `toolName` count for the capability in `stats`. */
  ownsTool?(capability: Capability<Name>, toolName: string): boolean;
  /** Returns the JSON Schema of the module's arguments, for `types`. */
  getArgumentsSchema?(capability: Capability<Name>): object;
  toShellCommand?(planned: PlannedCapability<Name>): ShellCommand;
}
