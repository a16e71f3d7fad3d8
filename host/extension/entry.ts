import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { renderUnknownTools } from "../pi/terminal.ts";
import { loadRenderers, Session } from "./session.ts";

const channel = "cratis:session";

/** The first entry to load creates the session. Later entries, also from another copy of this package, share it. */
function getSharedSession(pi: ExtensionAPI): Session {
  const query: { session?: Session } = {};
  pi.events.emit(channel, query);
  if (query.session) return query.session;
  // Entries that load after the session starts belong to a reload, or to a child session on the same bus.
  const session = new Session(() => unsubscribe());
  const unsubscribe = pi.events.on(channel, (request) => {
    (request as typeof query).session ??= session;
  });
  return session;
}

/**
 * Creates the Pi extension for one packaged plugin. The factory only subscribes to events: a loader may still filter
 * the entry out, and before the session starts Pi provides no working directory and fails on a tool name conflict.
 */
export const createExtension =
  (plugin: string): ExtensionFactory =>
  (pi) => {
    const session = getSharedSession(pi);
    pi.on("session_start", (event, ctx) => session.activate(plugin, pi, ctx, event));
    // An SDK session may never fire `session_start`.
    pi.on("input", (_event, ctx) => session.activate(plugin, pi, ctx));
    pi.on("agent_start", (_event, ctx) => session.activate(plugin, pi, ctx));
    pi.on("session_shutdown", (event) => session.close(event));
    return renderUnknownTools(pi, loadRenderers);
  };
