import { once } from "node:events";
import { createInterface } from "node:readline";
import { toSentence } from "../../../base/problems.ts";
import { isTerminal } from "../../../pi/terminal.ts";
import type { PlannedCapability } from "../../../plan/plan.ts";
import { openBrowser } from "../../../process/open-browser.ts";
import { formatErrorCause } from "../channel.ts";
import { resolveEndpoint } from "../endpoint.ts";
import { getServer, type ServerHost } from "../registry.ts";
import { bindOptions } from "../variables.ts";
import { logIn, type PresentLogin } from "./login.ts";

const pastePrompt = "If the browser is on another machine, paste the URL that it is redirected to";

/** Resolves to undefined if the user cancels. */
type ReadLine = (prompt: string, signal: AbortSignal) => Promise<string | undefined>;

/** Standard input is a pipe under `ssh host command`. Its end cancels nothing, because the redirect can still arrive. */
async function readInputLine(prompt: string, signal: AbortSignal): Promise<string> {
  using lines = createInterface({ input: process.stdin, terminal: false });
  console.error(`${prompt}:`);
  const [line] = await once(lines, "line", { signal });
  return line;
}

function createPresenter({ ctx }: ServerHost, opensBrowser: boolean): PresentLogin {
  const ui = ctx?.hasUI ? ctx.ui : undefined;
  const readDialogLine: ReadLine | undefined = ui && ((prompt, signal) => ui.input(prompt, undefined, { signal }));
  const readLine = readDialogLine ?? (ctx ? undefined : readInputLine);
  return async (url, acceptRedirect, signal) => {
    // Pi's terminal UI breaks a long URL into lines, which a terminal opens as one link only with OSC 8.
    const link = ctx && isTerminal(ctx) ? `\x1b]8;;${url.href}\x07${url.href}\x1b]8;;\x07` : url.href;
    const message = `To log in, open:\n${link}`;
    if (ui) ui.notify(message, "info");
    else console.error(message);
    if (opensBrowser) void openBrowser(url.href);
    for (let prompt = pastePrompt; readLine; prompt = `That URL does not belong to this login. ${pastePrompt}`) {
      const line = await readLine(prompt, signal);
      if (line === undefined) throw new Error("it was cancelled");
      if (acceptRedirect(line)) return;
    }
  };
}

/** Runs a login through Pi's UI or the terminal. */
export async function logInInteractively(
  planned: PlannedCapability<"mcp-server">,
  host: ServerHost,
  opensBrowser: boolean,
): Promise<void> {
  const { modules, workspace, lifetime } = host.runtime;
  const { redactor } = getServer(planned, host).log;
  modules.assertConsent(planned);
  try {
    const endpoint = resolveEndpoint(bindOptions(planned), workspace.config, redactor);
    await logIn(endpoint, createPresenter(host, opensBrowser), lifetime.signal);
  } catch (error) {
    throw new Error(
      toSentence(`The login to "${planned.capability.localId}" failed: ${formatErrorCause(error, redactor)}`),
    );
  }
}
