import { spawn } from "node:child_process";
import { programOnPath } from "./process-tree.ts";

/** An opener that has not exited by this timeout is assumed to be the browser itself. */
const openerTimeoutMs = 1_500;

/** Returns the program, arguments and standard input. On macOS, `url` is kept out of the process list. */
function getOpenerCommand(url: string): [string, string[], string?] {
  if (process.platform === "darwin") return ["osascript", [], `open location ${JSON.stringify(url)}`];
  return process.platform === "win32" ? ["rundll32", ["url.dll,FileProtocolHandler", url]] : ["xdg-open", [url]];
}

/** Returns whether a browser started. `url` may come from a server, so only HTTP(S) URLs are opened. */
export async function openBrowser(url: string): Promise<boolean> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return false;
  const [name, args, input] = getOpenerCommand(new URL(url).href);
  const program = await programOnPath(name);
  if (!program) return false;
  const opener = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], detached: true, windowsHide: true });
  opener.stdin.on("error", () => undefined).end(input);
  opener.unref();
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const timer = setTimeout(resolve, openerTimeoutMs, true);
  opener.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0));
  return promise.finally(() => clearTimeout(timer));
}
