import { join } from "node:path";
import { createInterface } from "node:readline";
import type { PiProcess } from "@cratis/pi/testing";
import { startEmbedded, stopEmbedded } from "../../capabilities/clax/discovery/embedded.ts";
import type { EmbeddedServer } from "../../capabilities/clax/protocol/embedded.ts";
import type { Thread } from "../../capabilities/clax/protocol/wire.ts";
import { openInBrowser } from "../../capabilities/clax/session/browser.ts";
import { createSignInUrl, signIn } from "../clax-browser.ts";
import { createPageEditor } from "../page-editor.ts";
import { printCalls, printHeading, printIndented, type Scene } from "../scene.ts";

const keepsOpen = process.argv.includes("--keep-open");

/** Posts one comment, and prints the agent's response to it. */
async function postComment(pi: PiProcess, server: EmbeddedServer, id: string): Promise<void> {
  const request = await signIn(server);
  const readThread = async (path: string, form?: FormData): Promise<Thread> =>
    ((await (await request(`/artifacts/${id}/threads${path}`, form)).json()) as { thread: Thread }).thread;
  const [eventCount, requestCount] = [pi.events.length, pi.requests.length];
  const form = new FormData();
  form.set("anchor", JSON.stringify({ kind: "range", selector: "#day", quote: "Monday" }));
  form.set("version", "1");
  form.set("body", '@agent Make it "Friday"');
  const thread = await readThread("", form);
  await pi.waitFor(({ type }) => type === "agent_end", eventCount);
  printHeading("A comment is sent from the viewer. Pi was idle, and this message starts a turn:");
  printIndented(pi.requests[requestCount]?.messages.at(-1)?.text ?? "");
  printCalls(pi, 5, 1);

  const { comments, status, addressed_in } = await readThread(`/${thread.id}`);
  const version = addressed_in[0];
  const page = await fetch(`http://127.0.0.1:${server.port}/api/artifacts/${id}/versions/${version}/files/index.html`, {
    headers: { authorization: `Bearer ${server.token}` },
  });
  printHeading(`The thread is ${status} with the reply "${comments.at(-1)?.body}", and version ${version} has:`);
  printIndented(/<p id="day">.*/.exec(await page.text())?.[0] ?? "");
}

/** Resolves on Ctrl+C, or when Pi exits. */
async function keepOpen(pi: PiProcess, server: EmbeddedServer, id: string): Promise<void> {
  const showLink = async (): Promise<void> => printIndented(await createSignInUrl(server, `/a/${id}`));
  printHeading(
    'Your turn: press Comment, click a line, write something like Say "We launch today", and press Send to agent.',
  );
  console.log("The script puts words in double quotes in place of that line, and adds any other comment to the list.");
  console.log("This link works once, within two minutes. Enter prints another, and Ctrl+C ends the demo.");
  await showLink();
  await openInBrowser(await createSignInUrl(server, `/a/${id}`));
  const keys = createInterface({ input: process.stdin }).on("line", showLink);
  await pi.exited;
  keys.close();
}

export default {
  title: "Publish a page, get a comment, publish again",
  async run(createProject) {
    const shop = createProject({}, { env: { CRATIS_PI_CLAX_PORT: "0" } });
    const claxHome = join(shop.home, ".clax");
    const pi = await shop.start({ script: createPageEditor(), timeoutMs: keepsOpen ? 0 : undefined });
    // The server is detached, so it would outlive a demo that a signal ended at once.
    const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
    const closePi = () => void pi.close();
    for (const signal of signals) process.on(signal, closePi);
    try {
      printHeading("No Clax is installed, so the first publish starts the embedded server:");
      await pi.prompt("Show me the launch plan as a page.");
      printCalls(pi, 5);
      const { artifact_id: id } = JSON.parse(pi.results[0]?.text ?? "{}");
      const server = await startEmbedded(claxHome);
      await postComment(pi, server, id);
      if (keepsOpen) await keepOpen(pi, server, id);
      else printHeading("To comment on it yourself in a browser: npm run demo -- clax --keep-open");
    } finally {
      await pi.close();
      await stopEmbedded(claxHome);
      for (const signal of signals) process.off(signal, closePi);
    }
  },
} satisfies Scene;
