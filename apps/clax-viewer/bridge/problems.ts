import { type PageProblem, problemLimits } from "../../../capabilities/clax/protocol/page-policy.ts";
import { postToViewer } from "./messaging.ts";

/** Matches this origin and the version's base path, which has the site key. */
const siteUrlPattern = new RegExp(`${location.origin}(/_clax/(key/[\\w-]+/)?v/\\d+)?/`, "g");

function postProblem(kind: PageProblem["kind"], text: string): void {
  postToViewer({ type: "problem", kind, text: text.replace(siteUrlPattern, "").slice(0, problemLimits.textLength) });
}

/** Reports script errors, failed loads and blocked requests to the viewer. */
export function reportProblems(): void {
  addEventListener("securitypolicyviolation", ({ blockedURI }) => postProblem("blocked", blockedURI), true);
  addEventListener("unhandledrejection", ({ reason }) =>
    postProblem("error", `Unhandled rejection: ${reason?.message ?? reason}`),
  );
  // An element's error event does not bubble, so it is captured.
  addEventListener(
    "error",
    (event: Event) => {
      if (event instanceof ErrorEvent)
        return postProblem(
          "error",
          event.filename ? `${event.message} (${event.filename}:${event.lineno})` : event.message,
        );
      const { currentSrc, src, href } = event.target as { currentSrc?: string; src?: string; href?: unknown };
      const url = currentSrc || src || href;
      if (typeof url === "string" && url !== location.href) postProblem("failed", url);
    },
    true,
  );
}
