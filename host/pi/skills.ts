import { join, sep } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { readPiSettings } from "./settings.ts";

/** The cache directory of the files that make Pi list the host's skills as commands. */
export const commandFileDirectory = "cratis-skill-commands";

/** Returns the file of each skill that Pi itself has loaded, by name. Omits those in `commandFileDirectory`. */
export const getPiSkillFiles = (pi: ExtensionAPI): Map<string, string> =>
  new Map(
    pi
      .getCommands()
      .filter(({ source, sourceInfo }) => source === "skill" && !sourceInfo.path.includes(commandFileDirectory + sep))
      .map(({ name, sourceInfo }) => [name.replace(/^skill:/, ""), sourceInfo.path]),
  );

/** Returns Pi's setting `enableSkillCommands`. Pi 0.73 has no API for settings. */
export function areSkillCommandsEnabled(pi: Partial<ExtensionAPI>, cwd: string, agentDir: string): boolean {
  if (pi.getSettings) return pi.getSettings().enableSkillCommands !== false;
  return (
    (readPiSettings(join(cwd, ".pi")).enableSkillCommands ?? readPiSettings(agentDir).enableSkillCommands) !== false
  );
}

/** Whether Pi fires no `input` event for `steer`, `follow_up` and the messages that it queues during a compaction: 0.73. */
export const skipsInputEventWhenQueuing = (ctx: Partial<ExtensionContext>): boolean => !ctx.mode;

/**
 * Where Pi fires no `input` event for a queued message, this replaces the text of a user message in each request with
 * the result of `expand`, unless that is `undefined`.
 */
export function expandQueuedInput(
  pi: ExtensionAPI,
  startContext: Partial<ExtensionContext>,
  expand: (text: string, ctx: ExtensionContext) => string | undefined,
): void {
  if (!skipsInputEventWhenQueuing(startContext)) return;
  // Each request must repeat the same bytes, to preserve the provider's prompt cache.
  const expansions = new Map<string, string>();
  pi.on("context", ({ messages }, ctx) => {
    for (const message of messages) {
      const part = message.role === "user" && Array.isArray(message.content) ? message.content[0] : undefined;
      if (part?.type === "text" && part.text.startsWith("/"))
        part.text = expansions.getOrInsertComputed(part.text, (text) => expand(text, ctx) ?? text);
    }
    return { messages };
  });
}
