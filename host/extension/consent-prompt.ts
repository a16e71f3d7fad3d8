import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { cliCommand } from "../base/package-root.ts";
import { formatProblem, toProblem } from "../base/problems.ts";
import { confirmInPages } from "../pi/paged-dialogs.ts";
import { type ConsentProposal, proposeConsent } from "../plan/consent-proposal.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Notify } from "../runtime/reporter.ts";

export function confirmConsent({ projectRoot, lines }: ConsentProposal, ctx: ExtensionContext): Promise<boolean> {
  // The model can start a Pi without a UI, so that mode cannot grant consent.
  if (!ctx.hasUI) throw new Error(`Consent cannot be requested without a UI. In a shell, run: ${cliCommand("trust")}`);
  return confirmInPages(ctx, `Allow this in ${projectRoot}?`, lines.join("\n"));
}

/** Prompts for the project's pending consent requests and stores an approval. Never throws. */
export async function requestConsent(workspace: Workspace, ctx: ExtensionContext, notify: Notify): Promise<boolean> {
  try {
    const proposal = proposeConsent(workspace);
    const allowed = proposal.lines.length > 0 && (await confirmConsent(proposal, ctx));
    if (allowed) proposal.accept();
    return allowed;
  } catch (error) {
    notify(formatProblem(toProblem(error, workspace.config.projectRoot)), "error");
    return false;
  }
}
