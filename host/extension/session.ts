import type {
  ExtensionAPI,
  ExtensionContext,
  SessionShutdownEvent,
  SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { getGuardsFile, saveGuards } from "../consent/guard-store.ts";
import type { Activation } from "../kinds/kind.ts";
import { getPiFacts } from "../pi/facts.ts";
import { getInvocation } from "../pi/invocation.ts";
import { emitNotice } from "../pi/notice-events.ts";
import { isTerminal, type Renderers } from "../pi/terminal.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Notify } from "../runtime/reporter.ts";
import { Runtime } from "../runtime/runtime.ts";
import { Toolbox } from "../runtime/toolbox/toolbox.ts";
import { loadWorkspace } from "../workspace/workspace.ts";
import { activateEntry } from "./activate-entry.ts";
import { requestConsent } from "./consent-prompt.ts";
import { offerInstall } from "./install-offer.ts";
import { createNotifier, reportStartupStatus } from "./notices.ts";

type SessionServices = Pick<Activation, "runtime" | "toolbox">;

/** Imported on demand, because only the terminal UI uses renderers. */
export const loadRenderers = async (): Promise<Renderers> => (await import("../pi/render.ts")).createRenderers;

async function startSession(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  { reason }: SessionStartEvent,
): Promise<SessionServices> {
  const facts = getPiFacts(pi, ctx);
  const inTerminal = isTerminal(ctx);
  let workspace = await loadWorkspace(ctx.cwd, facts);
  const notify = createNotifier(pi, ctx);
  // Prompt only at startup, so that a user who declined is not prompted at each reload or new session.
  const shouldPrompt = inTerminal && reason === "startup";
  const reload = (): Promise<Workspace> => loadWorkspace(ctx.cwd, facts);
  if (shouldPrompt && (await offerInstall(workspace, ctx, notify, reload))) workspace = await reload();
  if (shouldPrompt && (await requestConsent(workspace, ctx, notify))) workspace = await reload();
  let hasStarted = false;
  const notifyAndEmit: Notify = (message, level) => {
    notify(message, level);
    if (hasStarted && level !== "info") emitNotice(pi, { message, level });
  };
  const runtime = new Runtime(workspace, notifyAndEmit, getInvocation(ctx).env);
  reportStartupStatus(runtime, ctx);
  hasStarted = true;
  // A damaged file is already among the plan's problems, with the same text.
  runtime.reporter.tryRead(getGuardsFile(workspace.config), () => saveGuards(workspace.config, workspace.guards));
  const renderers = inTerminal ? await loadRenderers() : undefined;
  return { runtime, toolbox: new Toolbox(runtime, facts, renderers) };
}

/** The state shared by the entries of one Pi session. The plan is computed when the first entry is activated. */
export class Session {
  readonly #activations = new Map<string, Promise<void>>();
  readonly #stopSharing: () => void;
  #services: Promise<SessionServices> | undefined;

  /** `stopSharing` is called when entries that load later must create a new session. */
  constructor(stopSharing: () => void) {
    this.#stopSharing = stopSharing;
  }

  /** Activates `entry` once, regardless of the number of calls and of loaded copies of this package. */
  activate(entry: string, pi: ExtensionAPI, ctx: ExtensionContext, event?: SessionStartEvent): Promise<void> {
    return this.#activations.getOrInsertComputed(entry, async () => {
      this.#stopSharing();
      const startEvent = event ?? { type: "session_start", reason: "startup" };
      this.#services ??= startSession(pi, ctx, startEvent);
      await activateEntry(entry, { ...(await this.#services), pi, ctx, startEvent });
    });
  }

  async close(event: SessionShutdownEvent): Promise<void> {
    this.#stopSharing();
    await (await this.#services)?.runtime.close(event);
  }
}
