/** The path prefix of this version's files. */
export const basePath = /^\/_clax\/(key\/[\w-]+\/)?v\/\d+(?=\/)/.exec(location.pathname)?.[0] ?? "";

/** The viewer's content security policy blocks other origins in the frame, so they open in a new tab. */
function isExternalUrl(text: string): boolean {
  const url = URL.parse(text, location.href);
  return /^https?:$/.test(url?.protocol ?? "") && url?.origin !== location.origin;
}

export function adjustLinks(): void {
  const adjustLink = (event: Event): void => {
    const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
    if (!link) return;
    if (isExternalUrl(link.href)) link.target = "_blank";
    // Without a Referer, the server cannot tell which version a root-relative link is in.
    else if (link.origin === location.origin && !link.pathname.startsWith("/_clax/"))
      link.pathname = basePath + link.pathname;
  };
  for (const type of ["click", "auxclick"]) addEventListener(type, adjustLink);
  addEventListener("submit", ({ target }) => {
    if (target instanceof HTMLFormElement && isExternalUrl(target.getAttribute("action") ?? ""))
      target.setAttribute("target", "_blank");
  });
}
