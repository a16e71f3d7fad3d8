import { basename } from "node:path";
import { formatProblem } from "../base/problems.ts";
import type { Activation } from "../kinds/kind.ts";
import type { CommandResult } from "../pi/command.ts";
import type { ConsentProposal } from "../plan/consent-proposal.ts";
import { listPendingEffects } from "../plan/queries.ts";
import type { Workspace } from "../plan/workspace.ts";

/** The environment of a host command: a shell, or `/cratis` in Pi. */
export interface CommandEnvironment {
  /** Returns the session's workspace. In a shell, the same as `loadWorkspace`. */
  getActiveWorkspace(): Promise<Workspace>;
  loadWorkspace(): Promise<Workspace>;
  /** Returns the command line that runs `args` in this environment. */
  formatCommand(args: string): string;
  /** Resolves to whether the user accepts `proposal`. */
  confirmConsent(proposal: ConsentProposal): Promise<boolean>;
  reportProgress?(message: string): void;
  /** Returns a signal that aborts when the user interrupts the command or the session ends. */
  createAbortSignal?(): AbortSignal;
  isShell?: boolean;
  /** The session, in Pi. */
  activation?: Activation;
}

export interface HostCommandResult extends CommandResult {
  /** Whether a session must reload for the changes to apply. */
  reload?: boolean;
}

/** Throws if `args` are invalid. */
export type HostCommand = (args: string[], environment: CommandEnvironment) => Promise<HostCommandResult>;

/** Returns one paragraph that lists the pending consent requests, or an empty array if there are none. */
export function formatPendingConsent({ plan }: Workspace, { formatCommand }: CommandEnvironment): string[] {
  const pendingEffects = listPendingEffects(plan);
  if (pendingEffects.length === 0) return [];
  return [
    [
      "Waiting for your consent:",
      ...pendingEffects.map((line) => `  ${line}`),
      `To allow it, run: ${formatCommand("trust")}`,
    ].join("\n"),
  ];
}

/** `formatPendingConsent` for a command that returns `reload`. In Pi, the reload reports the requests. */
export const formatConsentAfterChange = async (
  environment: CommandEnvironment,
  loaded?: Workspace,
): Promise<string[]> =>
  environment.isShell ? formatPendingConsent(loaded ?? (await environment.loadWorkspace()), environment) : [];

/** Returns one paragraph on the items of `plugins` that are missing, or an empty array if there are none. */
export function formatMissingPlugins({ problems }: Workspace): string[] {
  // An invalid marketplace or lock file is reported at its item in `ai.json`.
  const missing = problems.filter(
    ({ code, file }) =>
      ["source-not-installed", "missing-plugin"].includes(code) ||
      (code === "invalid-json" && basename(file) === "ai.json"),
  );
  if (missing.length === 0) return [];
  return [["These listed plugins are not loaded:", ...missing.map(formatProblem)].join("\n  ")];
}
