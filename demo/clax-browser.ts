// Makes the requests that the Clax viewer makes, so that the demo needs no browser.
import type { EmbeddedServer } from "../capabilities/clax/protocol/embedded.ts";

/** Returns a single-use sign-in URL that redirects to `nextPath`. */
export async function createSignInUrl({ port, token }: EmbeddedServer, nextPath: string): Promise<string> {
  const response = await fetch(`http://127.0.0.1:${port}/api/browser-login`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify({ next: nextPath }),
  });
  const { path } = (await response.json()) as { path: string };
  return `http://localhost:${port}${path}`;
}

/** Signs in, and returns a function that requests an API path as the owner. A `form` makes the request a POST. */
export async function signIn(server: EmbeddedServer): Promise<(path: string, form?: FormData) => Promise<Response>> {
  const signInUrl = await createSignInUrl(server, "/");
  const page = await fetch(signInUrl);
  const { origin } = new URL(signInUrl);
  const headers = {
    origin,
    cookie: page.headers.get("set-cookie")?.split(";")[0] ?? "",
    "x-clax-owner-proof": /data-proof="([^"]+)"/.exec(await page.text())?.[1] ?? "",
  };
  return async (path, form) => {
    const response = await fetch(`${origin}/api${path}`, { method: form ? "POST" : "GET", headers, body: form });
    if (!response.ok) throw new Error(`${path} returned ${response.status}: ${await response.text()}`);
    return response;
  };
}
