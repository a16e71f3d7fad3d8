// Pi skips missing entries without a message, so an unbuilt package would start with no guards. This entry is plain
// JavaScript, needs no build, and does nothing once dist/ exists. Pi shows the file's name at its start.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const packageRoot = fileURLToPath(new URL("../..", import.meta.url));

/** @type {import("@earendil-works/pi-coding-agent").ExtensionFactory} */
export default function checkInstall(pi) {
  if (existsSync(join(packageRoot, "dist", "cratis-hooks.js"))) return;
  const message =
    "@cratis/pi is not built, so its guards cannot run and tool calls are blocked. " +
    `Run "npm run prepare" in ${packageRoot}, then /reload.`;
  pi.on("session_start", (_event, { hasUI, ui }) => {
    if (!hasUI) return console.error(`cratis: ${message}`);
    ui.notify(message, "error");
    // Unlike a notice, a widget survives the redraw that follows a session's start.
    ui.setWidget("cratis-build", [message]);
  });
  pi.on("tool_call", () => ({ block: true, reason: `${message} Tell the user.` }));
}
