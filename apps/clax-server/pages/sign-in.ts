import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { html, raw } from "hono/html";
import { getOwnerCookieName } from "../access.ts";
import type { Services } from "../services.ts";
import { sendNotice } from "./notice.ts";

export type SignInDependencies = Pick<Services, "access" | "getPort">;

/** The maximum cookie lifetime that browsers allow. */
const cookieMaxAgeSeconds = 400 * 24 * 60 * 60;

// The proof is not passed in a URL: browser history would retain it, and any site could open a URL to overwrite it.
const storeProofScript = raw(`
  const { proof, next } = document.currentScript.dataset;
  localStorage.setItem("clax-owner-proof", proof);
  location.replace(next);`);

export function isSignedIn(context: Context, services: SignInDependencies): boolean {
  return services.access.isOwnerCookie(getCookie(context, getOwnerCookieName(services.getPort())));
}

export function handleSignIn(context: Context, services: SignInDependencies): Response | Promise<Response> {
  const { code, next = "/" } = context.req.query();
  const login = code ? services.access.redeemLogin(code) : undefined;
  if (!login) return sendSignInInstructions(context, services, code ? 410 : 401, next);

  setCookie(context, getOwnerCookieName(services.getPort()), login.cookie, {
    httpOnly: true,
    sameSite: "Lax",
    maxAge: cookieMaxAgeSeconds,
  });
  return sendNotice(context, services.getPort(), {
    status: 200,
    title: "Signing in…",
    body: (nonce) =>
      html`<script nonce="${nonce}" data-proof="${login.proof}" data-next="${login.next}">${storeProofScript}</script>`,
  });
}

/** `requestedPath` is the path that the user tried to open. */
export function sendSignInInstructions(
  context: Context,
  services: SignInDependencies,
  status: 401 | 410,
  requestedPath: string,
): Response | Promise<Response> {
  const artifactId = /^\/a\/(\w+)/.exec(requestedPath)?.[1];
  const canContinue = status === 410 && isSignedIn(context, services);
  return sendNotice(context, services.getPort(), {
    status,
    title: status === 410 ? "This sign-in link is used up" : "Sign in to Clax",
    body: () => html`
      <p>Your pages are private to you. To let this browser in, type this in Pi:</p>
      <pre>/clax open${artifactId && ` ${artifactId}`}</pre>
      <p>It opens a link that works once, within two minutes. After that, ordinary links work in this browser.</p>
      ${canContinue && html`<p>It is signed in already: <a href="${artifactId ? `/a/${artifactId}` : "/"}">continue</a>.</p>`}`,
  });
}
