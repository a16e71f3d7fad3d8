import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { listActiveCapabilities } from "../../plan/queries.ts";
import type { Activation } from "../kind.ts";
import { reportUnsentCommand } from "./unsent-command.ts";

/**
 * If `text` is a slash command whose name the plan has qualified for several plugins, and which nothing else has,
 * reports the qualified names and stops the input. Pi would send it to the model as plain text.
 */
export function rejectAmbiguousCommand(
  kind: "skill" | "prompt",
  text: string,
  ctx: ExtensionContext,
  { pi, runtime }: Activation,
): { action: "handled" } | undefined {
  const [, command] = /^\/(\S+)/.exec(text) ?? [];
  if (!command) return undefined;
  const prefix = kind === "skill" ? "skill:" : "";
  const capabilities = listActiveCapabilities(runtime.workspace.plan, kind);
  const alternatives = capabilities
    .filter(({ unqualifiedName }) => unqualifiedName && prefix + unqualifiedName === command)
    .map(({ name }) => `/${prefix}${name}`);
  if (alternatives.length === 0) return undefined;
  const isTaken =
    capabilities.some(({ name }) => prefix + name === command) || pi.getCommands().some(({ name }) => name === command);
  if (isTaken) return undefined;
  reportUnsentCommand(command, `several plugins have a ${kind} of that name. Use ${alternatives.join(" or ")}`, ctx);
  return { action: "handled" };
}
