import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { getPiFlagValue } from "./argv.ts";

export type Renderers = (name: string) => Pick<ToolDefinition, "renderCall" | "renderResult">;

/**
 * Whether Pi runs its terminal UI. Only that can answer a dialog during `session_start`; RPC mode reads no input yet.
 */
export const isTerminal = (ctx: Partial<ExtensionContext>): boolean =>
  ctx.mode ? ctx.mode === "tui" : ctx.hasUI === true && getPiFlagValue("--mode") !== "rpc";

/** The time from the last start event until Pi 0.73 has rendered the session. */
const redrawDelayMs = 100;

/**
 * Returns a function that defers `show` until its output stays visible. After `session_start`, Pi 0.73's terminal
 * clears the screen or, on the first start, scrolls it with the list of skills.
 */
export function createRedrawScheduler(pi: ExtensionAPI, ctx: Partial<ExtensionContext>): (show: () => void) => void {
  let pending: (() => void)[] | undefined = !ctx.mode && isTerminal(ctx) ? [] : undefined;
  const flushPending = (): void => {
    for (const show of pending ?? []) show();
    pending = undefined;
  };
  if (pending) pi.on("resources_discover", () => void setTimeout(flushPending, redrawDelayMs));
  return (show) => (pending ? pending.push(show) : show());
}

/**
 * On a reload or a resume, Pi 1.x renders the transcript before `session_start` registers the host's tools, and would
 * print their calls in full. This registers a fallback renderer for tools that Pi does not know yet.
 */
export async function renderUnknownTools(pi: Partial<ExtensionAPI>, load: () => Promise<Renderers>): Promise<void> {
  if (!pi.registerToolRenderer || !process.stdout.isTTY) return;
  const renderers = await load();
  pi.registerToolRenderer((name, next) => next() ?? renderers(name));
}
