import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { toPrintable } from "../../base/format.ts";
import { messageOf } from "../../base/problems.ts";

/** Tells the user that the expansion of the slash command `name` has failed with `error`. */
export function reportUnsentCommand(name: string, error: unknown, { hasUI, ui }: ExtensionContext): void {
  const message = toPrintable(`/${name} was not sent: ${messageOf(error)}`);
  if (hasUI) ui.notify(message, "error");
  else console.error(message);
}
