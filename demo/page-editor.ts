// A scripted model that publishes a page and answers the comments on it.
import { call, type ModelRequest, type Turn } from "@cratis/pi/testing";

interface Comment {
  thread: string;
  quote?: string;
  body: string;
}

const firstDraft = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Launch plan</title>
<style>
  :root { color-scheme: light dark; }
  :root[data-theme="light"] { color-scheme: light; }
  :root[data-theme="dark"] { color-scheme: dark; }
  body { max-width: 40rem; margin: auto; padding: 2rem 16px; background: Canvas; color: CanvasText; font: 18px/1.5 system-ui; }
</style>
<h1 id="heading">Launch plan</h1>
<p id="day">We launch on Monday.</p>
<p id="audience">The first hundred customers get it free.</p>
<h2 id="next">Still to do</h2>
<ul id="tasks"><li>Write the announcement</li></ul>
</html>`;

const escapeHtml = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** The comments in a message or a tool result, read from the text that a real model would read. */
function parseComments(text: string): Comment[] {
  const item = /^\[clax\].*thread (\w{26}).*\nAnchored on: (?:.*«(.*)»)?.*\nClip: .*\n[^:]+: (".*")$/gm;
  return [...text.matchAll(item)].map(([, thread = "", quote, body = ""]) => ({
    thread,
    quote,
    body: JSON.parse(body),
  }));
}

/** Words in double quotes replace the part that was commented on. Any other comment becomes a task. */
function applyComment(html: string, { quote = "", body }: Comment): { html: string; reply: string } {
  const replacement = /["“](.+)["”]/.exec(body)?.[1];
  const part = new RegExp(`(<(?:h1|h2|p|li)\\b[^>]*>[^<]*?)${escapeHtml(quote).replace(/\W/g, "\\$&")}`);
  if (replacement && quote && part.test(html)) {
    return {
      html: html.replace(part, (_, before) => before + escapeHtml(replacement)),
      reply: `It now says "${replacement}".`,
    };
  }
  return { html: html.replace("</ul>", () => `<li>${escapeHtml(body)}</li></ul>`), reply: "I added that to the list." };
}

export function createPageEditor(): (request: ModelRequest) => Turn {
  let html = firstDraft;
  let id: string | undefined;
  let messagesRead = 0;
  const pendingTurns: Turn[] = [call("clax_publish", { html })];

  return ({ messages }) => {
    for (const { text } of messages.slice(messagesRead)) {
      id ??= /"artifact_id": "(\w+)"/.exec(text)?.[1];
      for (const comment of parseComments(text)) {
        const revised = applyComment(html, comment);
        const thread = { url_or_id: id, thread_id: comment.thread };
        html = revised.html;
        pendingTurns.push(
          call("clax_publish", { id, addresses: [comment.thread], note: revised.reply, html }),
          call("clax_comments_reply", { text: revised.reply, ...thread }),
          call("clax_comments_resolve", thread),
        );
      }
    }
    messagesRead = messages.length;
    return pendingTurns.shift() ?? "Done.";
  };
}
