import type { ExtensionAPI, InputEvent } from "@earendil-works/pi-coding-agent";

let lastCommandText: string | undefined;

/** Sends the text of a slash command that the user typed. Pi reports its source as "extension". */
export function sendUserPrompt(pi: ExtensionAPI, text: string): void {
  lastCommandText = text;
  pi.sendUserMessage(text, { deliverAs: "steer" });
}

/** Whether the user, and not an extension, caused `event`. */
export const isUserPrompt = ({ source, text }: InputEvent): boolean =>
  source !== "extension" || text === lastCommandText;
