import { openBrowser } from "@cratis/pi";
import type { Requester } from "./requester.ts";

const isBrowserEnabled = (): boolean => process.env.CLAX_NO_OPEN === undefined;

/** Returns whether a browser started. */
export const openInBrowser = async (url: string): Promise<boolean> => isBrowserEnabled() && openBrowser(url);

/** Requests a single-use URL that signs a browser in and redirects to `next`. It must never reach the model. */
export async function requestSignInUrl(requester: Requester, next: string): Promise<string | undefined> {
  if ((await requester.connect()).endpoint.kind === "remote") return undefined;
  const pendingResponse = requester.request("POST", "/api/browser-login", { body: { next }, skipsGitState: true });
  const path = (await pendingResponse.catch(() => undefined))?.path;
  return path?.startsWith("/login?") ? requester.resolveUrl(path) : undefined;
}

/** Opens `path` of the current server in a signed-in browser. */
export async function openSignedInPage(requester: Requester, path: string): Promise<boolean> {
  if (!isBrowserEnabled()) return false;
  const signInUrl = await requestSignInUrl(requester, path);
  return !requester.connectOptions.signal?.aborted && openInBrowser(signInUrl ?? requester.resolveUrl(path));
}
