import type { Context } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { HttpError } from "../http/errors.ts";
import { generateSecret } from "../ids.ts";
import { buildNoticePolicy } from "./policies.ts";

interface Notice {
  status: ContentfulStatusCode;
  title: string;
  body: (scriptNonce: string) => ReturnType<typeof html>;
}

export const acceptsHtml = (context: Context): boolean => context.req.header("accept")?.includes("text/html") ?? false;

/** Sends a self-contained HTML page, which needs no authentication. */
export function sendNotice(context: Context, port: number, notice: Notice): Response | Promise<Response> {
  const nonce = generateSecret();
  context.header("content-security-policy", buildNoticePolicy(port, nonce));
  context.header("cache-control", "no-store");
  const page = html`<!doctype html>
    <html lang="en">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${notice.title}</title>
    <style>
      :root { color-scheme: light dark; background: light-dark(#f6f6f9, #111117); font: 15px/1.55 system-ui, sans-serif }
      body { max-width: 28rem; margin: 18vh auto 0; padding: 16px }
      button { padding: 6px 14px; font: inherit }
      h1 { font-size: 22px }
      pre { padding: 12px 16px; border-radius: 10px; background: light-dark(#e9e6ff, #262248); user-select: all }
    </style>
    <h1>${notice.title}</h1>
    ${notice.body(nonce)}`;
  return context.html(page, notice.status);
}

export function sendErrorNotice(
  context: Context,
  port: number,
  { status, message }: HttpError,
): Response | Promise<Response> {
  return sendNotice(context, port, {
    status,
    title: status === 404 ? "Not found" : "This request failed",
    body: (nonce) => html`
      <p>${message}</p>
      <button>Go back</button>
      <script nonce="${nonce}">document.querySelector("button").onclick = () => history.back();</script>`,
  });
}
