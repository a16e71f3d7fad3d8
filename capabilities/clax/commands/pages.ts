import { type OpenResult, openArtifact, openPath } from "../pages/open.ts";
import { requestSignInUrl } from "../session/browser.ts";
import type { Requester } from "../session/requester.ts";
import type { Subcommand } from "./subcommand.ts";

const listArtifacts = async (requester: Requester) =>
  (await requester.request("GET", "/api/artifacts", { requiredFields: ["artifacts"] })).artifacts;

/** Opens the only page, or else the gallery. */
async function openDefault(requester: Requester): Promise<OpenResult> {
  const [first, ...others] = await listArtifacts(requester);
  return openPath(requester, first && others.length === 0 ? `/a/${first.id}` : "/");
}

export const runOpen: Subcommand = async (requester, [reference]) => {
  const { url, opened } = await (reference === undefined ? openDefault(requester) : openArtifact(requester, reference));
  if (opened) return `Opened ${url}`;
  // No browser opens over SSH or in a container, so print the sign-in URL.
  const signInUrl =
    url.startsWith(requester.resolveUrl("/")) && (await requestSignInUrl(requester, new URL(url).pathname));
  return signInUrl ? `${url}\nTo sign a browser in, open this within two minutes: ${signInUrl}` : url;
};

export const runList: Subcommand = async (requester) => {
  const lines = (await listArtifacts(requester)).map(
    ({ id, pinned, title, current_version }) =>
      `${pinned ? "* " : ""}${title ?? "(withheld)"}  v${current_version}  ${requester.describePage(id).url}`,
  );
  return lines.join("\n") || "There are no pages yet.";
};
