/** The bridge's entry point. It runs first in every served page, with the same privileges as the page's scripts. */
import { startCommenting } from "./commenting.ts";
import { adjustLinks, basePath } from "./links.ts";
import { addViewerListener, postToViewer } from "./messaging.ts";
import { installPageApi } from "./page-api.ts";
import { reportProblems } from "./problems.ts";

const file = decodeURIComponent(location.pathname.slice(basePath.length + 1)).replace(/(?<=^|\/)$/, "index.html");

/** A new version replaces the frame. The viewer stores the scroll position, because a frame may be denied storage. */
function syncScrollPosition(): void {
  addViewerListener("scroll", ({ y }) => scrollTo({ top: y, behavior: "instant" }));
  addEventListener("scroll", () => postToViewer({ type: "scrolled", y: scrollY }), { passive: true });
}

installPageApi(document.currentScript?.dataset.contract);
if (window !== top) reportProblems();
if (window !== top && parent === top) {
  addViewerListener("theme", ({ theme }) => document.documentElement.setAttribute("data-theme", theme));
  adjustLinks();
  syncScrollPosition();
  addEventListener("DOMContentLoaded", () => {
    startCommenting();
    postToViewer({ type: "ready", file });
  });
}
