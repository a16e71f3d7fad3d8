import { openInBrowser, openSignedInPage } from "../session/browser.ts";
import type { Requester } from "../session/requester.ts";
import { getRemoteFields, resolveArtifact } from "../session/targets.ts";

export interface OpenResult {
  url: string;
  opened: boolean;
}

export async function openArtifact(requester: Requester, reference: string): Promise<OpenResult> {
  const target = await resolveArtifact(requester, reference);
  await requester.request("GET", target.route, { requiredFields: ["artifact"] });
  if (!target.remoteInstance) return openPath(requester, `/a/${target.id}`);
  const { url } = target.remoteInstance;
  return { url, opened: await openInBrowser(url), ...getRemoteFields(target) };
}

export async function openPath(requester: Requester, path: string): Promise<OpenResult> {
  await requester.connect();
  const opened = await openSignedInPage(requester, path);
  return { url: requester.resolveUrl(path), opened };
}
