import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { toPrintable } from "../base/format.ts";
import { messageOf } from "../base/problems.ts";
import type { CommandEnvironment } from "../commands/environment.ts";
import { confirmInPages } from "../pi/paged-dialogs.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Notify } from "../runtime/reporter.ts";
import { withProgress } from "./progress.ts";

const listUninstalledSources = ({ problems }: Workspace): string[] =>
  problems.flatMap(({ code, cause }) => (code === "source-not-installed" ? cause : []));

/** Asks whether to download the pinned sources that the store lacks. Returns whether the user accepted. Never throws. */
export async function offerInstall(
  workspace: Workspace,
  ctx: ExtensionContext,
  notify: Notify,
  loadWorkspace: CommandEnvironment["loadWorkspace"],
): Promise<boolean> {
  const lines = listUninstalledSources(workspace).map((line) => toPrintable(line).replaceAll("\n", " "));
  if (lines.length === 0) return false;
  const message = [...lines, "None of their code runs without your consent."].join("\n");
  try {
    if (!(await confirmInPages(ctx, `Download the plugins of ${workspace.config.projectRoot}?`, message))) return false;
    const { runInstall } = await import("../commands/sources/install.ts");
    const { text, failed } = await withProgress(ctx, (reportProgress) =>
      runInstall([], {
        getActiveWorkspace: loadWorkspace,
        loadWorkspace,
        formatCommand: (words) => `/cratis ${words}`,
        confirmConsent: async () => false,
        reportProgress,
      }),
    );
    if (failed) notify(text, "error");
  } catch (error) {
    notify(messageOf(error), "error");
  }
  return true;
}
