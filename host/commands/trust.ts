import { parseArgs } from "node:util";
import { assertEditable } from "../config/edit.ts";
import { deleteStoredGuards, saveGuards } from "../consent/guard-store.ts";
import { proposeConsent } from "../plan/consent-proposal.ts";
import { formatMissingPlugins, type HostCommand } from "./environment.ts";

export const runTrust: HostCommand = async (args, environment) => {
  if (args.length > 0)
    throw new Error(
      `trust takes no arguments, but received "${args.join(" ")}". It applies to the project in the working directory.`,
    );
  const workspace = await environment.loadWorkspace();
  const proposal = proposeConsent(workspace, { includeUncovered: true });
  saveGuards(workspace.config, workspace.guards);
  if (proposal.lines.length === 0) {
    // An invalid `ai.json` or a missing plugin may hide a request.
    assertEditable(workspace.config, "project");
    return { text: ["Nothing in this project is waiting for consent.", ...formatMissingPlugins(workspace)].join("\n") };
  }
  if (!(await environment.confirmConsent(proposal))) return { text: "Nothing was allowed." };
  proposal.accept();
  // Store the guards that now run, in case their files break before the next session.
  saveGuards(workspace.config, (await environment.loadWorkspace()).guards);
  const allowed = proposal.lines.map((line) => `  ${line}`);
  return {
    text: [`Allowed in ${workspace.config.projectRoot}, until these files change:`, ...allowed].join("\n"),
    reload: true,
  };
};

export const runUntrust: HostCommand = async (args, environment) => {
  parseArgs({ args });
  const { config, consent } = await environment.loadWorkspace();
  consent.revokeAll();
  deleteStoredGuards(config);
  return { text: `Withdrew all consent for ${config.projectRoot}.`, reload: true };
};
